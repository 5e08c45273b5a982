#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

// The node's log, on standard error. Any thread may call.
namespace troupe {

void log_info(std::string_view text);
void log_warning(std::string_view text);
void log_error(std::string_view text);

enum class log_level : std::uint8_t { info, warning, error };

/// Has `sink` take the lines instead, or standard error again if it is empty. Call it while no
/// other thread logs.
void divert_log(std::function<void(log_level, std::string_view)> sink);

}  // namespace troupe
