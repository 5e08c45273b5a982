#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/base/executor.hpp"
#include "engine/index/store/log_entry.hpp"
#include "engine/index/store/shard_config.hpp"
#include "engine/index/store/write_buffer.hpp"
#include "engine/storage/write_log.hpp"

namespace troupe {

struct write_batch;

struct logged_write {
  const buffered_write* write;
  /// Its place in its request.
  std::uint32_t item;
};

/// Logs writes of `batch` that have their results, in one record or several, and shows each to
/// `on_record`.
void log_writes(write_log& log, std::span<const logged_write> writes, write_batch& batch,
                std::int64_t time_millis,
                absl::FunctionRef<void(message<schema::LogRecord>)> on_record);
void log_copy(write_log& log, schema::LogRecord::Reader record);

[[nodiscard]] message<schema::LogRecord> mapping_record(const shard_config& config);

/// Turns entries back into writes. Use from one thread at a time.
class entry_parser {
public:
  /// The writes borrow from the entry and from `fields()`.
  [[nodiscard]] std::vector<buffered_write> parse(const log_entry& entry, executor& jobs);
  /// The mapping of the last entry.
  [[nodiscard]] const std::shared_ptr<const mapping>& fields() const noexcept { return fields_; }

private:
  std::shared_ptr<const void> mapping_owner_;
  std::shared_ptr<const mapping> fields_;
};

}  // namespace troupe
