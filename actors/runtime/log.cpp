#include "actors/runtime/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>
#include <memory>

namespace troupe {
namespace {

std::function<void(log_level, std::string_view)> diversion;

void log(log_level level, std::string_view text) {
  if (diversion) {
    diversion(level, text);
    return;
  }
  constexpr std::array levels{spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  static spdlog::logger logger{"troupe", std::make_shared<spdlog::sinks::stderr_sink_mt>()};
  logger.log(levels.at(static_cast<std::size_t>(level)),
             spdlog::string_view_t{text.data(), text.size()});
}

}  // namespace

void log_info(std::string_view text) {
  log(log_level::info, text);
}

void log_warning(std::string_view text) {
  log(log_level::warning, text);
}

void log_error(std::string_view text) {
  log(log_level::error, text);
}

void divert_log(std::function<void(log_level, std::string_view)> sink) {
  diversion = std::move(sink);
}

}  // namespace troupe
