#pragma once

#include <absl/functional/any_invocable.h>
#include <absl/functional/function_ref.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/message.hpp"
#include "engine/index/store/kept_log.hpp"
#include "engine/index/store/log_position.hpp"
#include "engine/index/store/shard_config.hpp"
#include "engine/index/store/shard_environment.hpp"
#include "engine/index/store/shard_image.hpp"
#include "engine/index/store/shard_stats.hpp"
#include "engine/index/view.hpp"
#include "schema/write.capnp.h"

namespace troupe {

namespace errors {
inline constexpr error_kind version_conflict{"version_conflict_engine_exception", 409};
inline constexpr error_kind shard_unavailable{"no_shard_available_action_exception", 503};
/// The copy does not lead in the term that a write was sent to.
inline constexpr error_kind not_primary{"retry_on_primary_exception", 503};
}  // namespace errors

/// What a search reads. The mapping knows every field of the view.
struct shard_snapshot {
  std::shared_ptr<const view> documents;
  std::shared_ptr<const mapping> fields;
};

struct shard_parts;

/// One copy of one shard: its log, write buffers, segments and commits, in one directory. Any
/// thread may call, and no call waits for the disk or for a write: the work is done by jobs.
class shard_store {
public:
  using write_callback = absl::AnyInvocable<void(message<schema::WriteResponse>)>;
  /// What it is shown is valid only during the call.
  using document_reader = absl::FunctionRef<void(const stored_document&, const write_stamp&)>;

  shard_store(shard_environment environment, std::string directory,
              std::shared_ptr<const shard_config> config);

  /// Creates the directory, whose parent must exist, or recovers what it holds. Until this
  /// completes, call only `configure` and `close`.
  void open(completion done);
  /// The same, but drops for good the writes after one that is not before the commit's last.
  void open_up_to(std::int64_t last_seq_no, completion done);
  /// Commits what was written, unless told not to or other copies may lack some. On completion no
  /// job touches the directory.
  void close(bool flush_first, completion done);

  void configure(std::shared_ptr<const shard_config> config);
  [[nodiscard]] std::shared_ptr<const shard_config> config() const;

  /// Answers once the writes are as durable and as visible as was asked.
  void write(message<schema::WriteRequest> request, write_callback done);

  /// Adds the next entries of the primary's log, and completes once they are as durable as the
  /// index asks. They and `write` must not be under way at once.
  void apply(std::vector<log_entry> entries, completion done);
  /// Tells which writes the shard has, once those that it was given so far are logged and synced.
  /// Before that, configure it with no primary term.
  void locate(absl::AnyInvocable<void(const error*, copy_position)> done);
  /// Says up to where every copy in sync has the writes, and how much log those behind may need.
  void set_checkpoint(std::int64_t global_checkpoint, log_retention retention);
  /// The log has every write after this one.
  [[nodiscard]] std::int64_t kept_after_seq_no() const;
  /// For a copy that is behind. It stays usable, or throws, when the store has closed.
  [[nodiscard]] entry_reader entries_after(std::int64_t seq_no) const;
  /// For a new copy. Unlike the other calls it may wait for a write: use a job.
  [[nodiscard]] shard_image image();

  /// Shows `reader` the document, or returns false. With `realtime` every acknowledged write is
  /// seen; without, only what a search sees. Throws if the store has stopped.
  bool get(std::string_view id, bool realtime, document_reader reader) const;
  [[nodiscard]] shard_snapshot snapshot() const;

  /// Makes the writes so far durable.
  void sync(completion done);
  /// Makes the writes so far visible to searches.
  void refresh(completion done);
  /// Commits the writes so far to segments, and trims the log.
  void flush(completion done);
  /// Merges, then refreshes.
  void force_merge(force_merge_options options, completion done);

  /// The number of the last write, and of the last that searches see. Both begin at -1.
  [[nodiscard]] std::int64_t max_seq_no() const noexcept;
  [[nodiscard]] std::int64_t visible_seq_no() const noexcept;
  /// Whether a write waits for a refresh.
  [[nodiscard]] bool has_refresh_listeners() const;
  [[nodiscard]] bool is_running() const noexcept;
  [[nodiscard]] shard_stats stats() const;

private:
  std::shared_ptr<shard_parts> parts_;
};

/// Tells which writes a shard that is not open would open with. Reads its log: use a job.
[[nodiscard]] copy_position inspect_shard(disk& storage, const std::string& directory);

}  // namespace troupe
