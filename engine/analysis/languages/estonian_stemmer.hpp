#pragma once

#include <string>

namespace troupe {

/// Linda Freienthal's algorithm, which Snowball has only after version 2.2. Expects lower case.
void stem_estonian(std::u32string& letters);

}  // namespace troupe
