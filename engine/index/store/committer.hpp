#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "engine/index/store/kept_log.hpp"
#include "engine/index/store/shard_contents.hpp"
#include "engine/index/store/shard_image.hpp"
#include "engine/index/store/shard_writer.hpp"

namespace troupe {

/// Flushes a shard, and removes the files that neither it nor its commit needs. A replicated shard
/// commits no write past the global checkpoint, so that it can still drop one that a new primary
/// lacks. Any thread may call.
class committer {
public:
  committer(shard_context& context, shard_contents& contents, shard_writer& writer);

  /// Opens the segments of a commit, and makes them the shard's contents.
  void restore(schema::CommitPoint::Reader commit);

  void flush(completion done);
  /// Removes these segments as soon as the commit does not name them.
  void retire(std::vector<std::string> paths);
  void retain(log_retention retention);

  [[nodiscard]] kept_log kept() const;
  /// Takes the writer's lock.
  [[nodiscard]] shard_image image();
  [[nodiscard]] std::int64_t committed_seq_no() const noexcept { return committed_seq_no_; }

private:
  /// A flush whose writes are all in segments.
  struct pending_flush {
    std::int64_t ticket = -1;
    shard_writer::cut made;
    std::shared_ptr<const view> documents;
    /// The last write in `documents`, which may be later than the cut.
    std::int64_t seq_no;
    bool is_ready = false;
  };

  void cut();
  void await_checkpoint(std::int64_t ticket, shard_writer::cut made);
  void commit_and_tidy();
  void commit(const pending_flush& flush);
  [[nodiscard]] message_builder<schema::CommitPoint> describe(const view& documents,
                                                              std::int64_t seq_no);
  void remember(const std::shared_ptr<const view>& documents);

  shard_context& context_;
  shard_contents& contents_;
  shard_writer& writer_;
  coalesced_job cut_;
  coalesced_job commit_and_tidy_;
  std::atomic<std::int64_t> last_ticket_{-1};
  std::atomic<std::int64_t> committed_seq_no_{-1};

  mutable std::mutex mutex_;
  /// In the order in which their documents were taken.
  std::list<pending_flush> pending_;
  std::vector<std::string> newly_retired_;
  kept_log kept_;
  log_retention retention_;
  bool is_trimming_ = false;

  /// Only `commit_and_tidy` uses these.
  std::weak_ptr<const view> committed_view_;
  std::set<std::string> committed_paths_;
  std::vector<std::string> retired_;
};

}  // namespace troupe
