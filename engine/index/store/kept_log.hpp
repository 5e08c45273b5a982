#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <memory>
#include <optional>
#include <string>

#include "engine/index/store/log_entry.hpp"
#include "engine/storage/write_log.hpp"

namespace troupe {

/// How much of its log a copy keeps, beyond what its commit needs, for copies that are behind.
struct log_retention {
  static constexpr std::int64_t nothing = std::numeric_limits<std::int64_t>::max();
  static constexpr std::uint64_t max_wanted_bytes = std::uint64_t{512} << 20;

  /// The writes after this one are kept as far as `max_wanted_bytes` allows.
  std::int64_t wanted_after = nothing;
  /// Those after this one are kept in any case: a copy is reading them now.
  std::int64_t needed_after = nothing;
};

/// The generations of the log that a commit has made needless but that are still on disk.
struct kept_log {
  /// The generations between two commits. Whatever they hold after `last_seq_no` is void.
  struct span {
    std::uint64_t end_generation;
    std::int64_t last_seq_no;
    std::uint64_t bytes;
  };

  kept_log() = default;
  explicit kept_log(schema::CommitPoint::Reader commit);

  void save(schema::CommitPoint::Builder commit) const;
  /// Drops the oldest spans, as far as `retention` allows. Returns whether there were any.
  bool trim(log_retention retention);
  /// Where the log that the commit needs begins.
  [[nodiscard]] std::uint64_t end_generation() const noexcept {
    return spans.empty() ? first_generation : spans.back().end_generation;
  }

  std::uint64_t first_generation = 0;
  /// The log has every write after this one.
  std::int64_t after_seq_no = -1;
  std::deque<span> spans;
};

/// Reads the entries after a write, up to where the log ended when their file was first opened.
/// Use from one thread at a time, in a job.
class entry_reader {
public:
  entry_reader(disk& storage, std::string directory, kept_log kept, std::int64_t after_seq_no);

  /// Throws `errors::corrupt_index` if the next write is missing though a later one is not.
  [[nodiscard]] std::optional<log_entry> next();
  /// The first generation that has no file. Only once the spans have been passed.
  [[nodiscard]] std::uint64_t end_generation();

private:
  log_reader& records();

  disk& storage_;
  std::string directory_;
  /// What is left to read.
  kept_log kept_;
  std::int64_t seq_no_;
  std::optional<log_reader> records_;
  message<schema::LogRecord> mapping_;
};

}  // namespace troupe
