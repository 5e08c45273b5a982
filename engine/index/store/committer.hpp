#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "engine/index/store/shard_contents.hpp"
#include "engine/index/store/shard_writer.hpp"

namespace troupe {

/// Flushes a shard, and removes the files that neither it nor its commit needs. Any thread may
/// call.
class committer {
public:
  committer(shard_context& context, shard_contents& contents, shard_writer& writer);

  /// Opens the segments of a commit, and makes them the shard's contents.
  void restore(schema::CommitPoint::Reader commit);
  void flush(completion done);
  /// Removes these segments as soon as the commit does not name them.
  void retire(std::vector<std::string> paths);

  [[nodiscard]] std::int64_t committed_seq_no() const noexcept { return committed_seq_no_; }

private:
  /// A flush whose writes are all in segments.
  struct ready_flush {
    std::int64_t ticket = -1;
    std::uint64_t log_generation = 0;
  };

  void cut();
  void commit_and_tidy();
  void commit(std::uint64_t log_generation);
  void remember(const std::shared_ptr<const view>& documents);

  shard_context& context_;
  shard_contents& contents_;
  shard_writer& writer_;
  coalesced_job cut_;
  coalesced_job commit_and_tidy_;
  std::atomic<std::int64_t> last_ticket_{-1};
  std::atomic<std::int64_t> committed_seq_no_{-1};

  std::mutex mutex_;
  ready_flush ready_;
  std::vector<std::string> newly_retired_;

  /// Only `commit_and_tidy` uses these.
  std::weak_ptr<const view> committed_view_;
  std::set<std::string> committed_paths_;
  std::uint64_t committed_generation_ = 0;
  std::vector<std::string> retired_;
};

}  // namespace troupe
