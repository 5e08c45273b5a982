#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "engine/index/store/committer.hpp"
#include "engine/index/store/entry_applier.hpp"
#include "engine/index/store/merge_scheduler.hpp"
#include "engine/index/store/shard_contents.hpp"
#include "engine/index/store/shard_context.hpp"
#include "engine/index/store/shard_store.hpp"
#include "engine/index/store/shard_writer.hpp"

namespace troupe {

/// The parts of a shard store, joined up. Completions that the parts hold may borrow it, because
/// only its own jobs call them.
struct shard_parts : shard_context {
  shard_parts(shard_environment environment, std::string directory,
              std::shared_ptr<const shard_config> config);

  void sync(completion done);
  void refresh(completion done);
  void flush(completion done);
  /// Flushes if the log has outgrown its threshold.
  void trim_log();

  shard_contents contents;
  shard_writer writer;
  entry_applier applier;
  committer commits;
  merge_scheduler merges;
  coalesced_job refresher;
  std::atomic<bool> is_trimming_log{false};
  std::atomic<bool> is_open{false};
};

/// Brings a shard to where its commit and its log say it was, but no further than `last_seq_no`.
void recover(std::shared_ptr<shard_parts> shard, std::int64_t last_seq_no, completion done);

/// Takes a request through admission, parsing, ordering, mapping updates, sync and refresh.
void run_write(std::shared_ptr<shard_parts> shard, message<schema::WriteRequest> request,
               shard_store::write_callback done);

}  // namespace troupe
