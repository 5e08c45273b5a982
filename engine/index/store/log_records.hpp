#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "engine/index/store/shard_config.hpp"
#include "engine/index/store/write_buffer.hpp"
#include "engine/storage/write_log.hpp"

namespace troupe {

struct logged_write {
  const buffered_write* write;
  /// Its place in its request.
  std::uint32_t item;
};

void log_writes(write_log& log, std::span<const logged_write> writes, std::uint64_t request_id,
                std::int64_t time_millis);

void log_mapping(write_log& log, const shard_config& config);
[[nodiscard]] std::shared_ptr<const mapping> read_mapping(
    schema::LogRecord::Mapping::Reader record);

}  // namespace troupe
