#pragma once

namespace troupe {

/// The `troupe` program. Returns its exit status.
int run_command_line(int argc, char** argv);

}  // namespace troupe
