#pragma once

#include <string_view>

// The node's log, on standard error. Any thread may call.
namespace troupe {

void log_info(std::string_view text);
void log_warning(std::string_view text);
void log_error(std::string_view text);

}  // namespace troupe
