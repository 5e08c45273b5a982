#pragma once

#include <absl/functional/function_ref.h>

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "engine/base/message.hpp"
#include "engine/storage/disk.hpp"
#include "schema/store.capnp.h"

// The write-ahead log is a run of generations, each a file of a header and records. A record is
// four 8-byte numbers and a body of one Cap'n Proto segment: the body's size, how much of the file
// was synced when the record was written, the body's checksum, and a checksum of those three. A
// record without a body follows every sync, so a torn tail can be told from damage to synced data.
namespace troupe {

[[nodiscard]] std::string log_file_name(std::uint64_t generation);
/// The generation that a file holds, if `name` is that of a log file.
[[nodiscard]] std::optional<std::uint64_t> log_generation_of(std::string_view name);

/// Appends to the log. A generation's file is made by its first record. Once a call has failed,
/// every later one throws the same: after a failed sync, a successful one proves nothing.
class write_log {
public:
  write_log(disk& storage, std::string directory, std::uint64_t generation);

  /// `fill` may use `max_bytes` of the record, which is returned. Must not run beside `append` or
  /// `roll`.
  message<schema::LogRecord> append(std::size_t max_bytes,
                                    absl::FunctionRef<void(schema::LogRecord::Builder)> fill);
  /// Makes every record appended before the call durable. May run beside any call.
  void sync();
  /// Syncs and ends the generation, unless it is empty. Returns the one that later records go to.
  std::uint64_t roll();

  /// The size of the current generation.
  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }

private:
  /// Runs `work`, unless the log has failed, and fails the log if that throws.
  void attempt(absl::FunctionRef<void()> work);
  void write_record(std::span<capnp::word> record);
  void sync_records();

  disk& storage_;
  std::string directory_;
  /// Held while syncing or rolling. Taken before `append_mutex_`.
  std::mutex sync_mutex_;
  std::mutex append_mutex_;
  std::uint64_t generation_;
  std::unique_ptr<output_file> file_;
  std::atomic<std::uint64_t> size_{0};
  std::uint64_t synced_size_ = 0;
  bool has_unsynced_records_ = false;
  std::mutex failure_mutex_;
  std::exception_ptr failure_;
};

/// Reads the log from a generation on. Use from one thread at a time.
class log_reader {
public:
  log_reader(disk& storage, std::string directory, std::uint64_t first_generation);

  /// The next record, or none at the end or at a torn tail. Throws `errors::corrupt_index`, naming
  /// the file, if data that had been synced is damaged.
  [[nodiscard]] std::optional<message<schema::LogRecord>> next();

  /// The file that the last record came from.
  [[nodiscard]] const std::string& path() const noexcept { return path_; }
  /// The first generation that has no file.
  [[nodiscard]] std::uint64_t end_generation() const noexcept { return end_generation_; }

private:
  void open_next_file();
  /// Skips the rest of the file, unless the bytes at `offset_` are known to have been synced.
  void drop_torn_tail();

  disk& storage_;
  std::string directory_;
  std::uint64_t next_generation_;
  std::uint64_t end_generation_;
  std::string path_;
  std::shared_ptr<const mapped_file> file_;
  std::string_view bytes_;
  std::size_t offset_ = 0;
};

}  // namespace troupe
