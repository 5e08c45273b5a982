#include "actors/runtime/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <memory>

namespace troupe {
namespace {

void log(spdlog::level::level_enum level, std::string_view text) {
  static spdlog::logger logger{"troupe", std::make_shared<spdlog::sinks::stderr_sink_mt>()};
  logger.log(level, spdlog::string_view_t{text.data(), text.size()});
}

}  // namespace

void log_info(std::string_view text) {
  log(spdlog::level::info, text);
}

void log_warning(std::string_view text) {
  log(spdlog::level::warn, text);
}

void log_error(std::string_view text) {
  log(spdlog::level::err, text);
}

}  // namespace troupe
