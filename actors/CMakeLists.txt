# Layers and the program are declared here, in the order of docs/architecture.md.
