#include <optional>
#include <utility>

#include "engine/index/store/log_records.hpp"
#include "engine/index/store/shard_parts.hpp"
#include "engine/storage/commit_point.hpp"

namespace troupe {
namespace {

/// Reads what a commit lacks.
entry_reader entries_after(schema::CommitPoint::Reader commit, disk& storage,
                           const std::string& directory) {
  return {storage, directory, kept_log{commit}, commit.getMaxSeqNo()};
}

class recovery : public std::enable_shared_from_this<recovery> {
public:
  recovery(std::shared_ptr<shard_parts> shard, std::int64_t last_seq_no, completion done)
      : shard_(std::move(shard)), last_seq_no_(last_seq_no), done_(std::move(done)) {}

  void start() { submit(job_kind::sync, &recovery::open); }

private:
  void submit(job_kind kind, void (recovery::*step)()) {
    shard_->run(kind, [self = shared_from_this(), step] {
      try {
        self->shard_->check_running();
        (*self.*step)();
      } catch (const std::exception& exception) {
        const error failure = error::from(exception);
        self->shard_->stop(failure);
        self->done_(&failure);
      }
    });
  }

  void open() {
    disk& storage = shard_->environment.storage;
    const message<schema::CommitPoint> commit = open_commit(storage, shard_->directory);
    log_.emplace(entries_after(*commit, storage, shard_->directory));
    const std::uint64_t end_generation = log_->end_generation();
    shard_->writer.restore(*commit, end_generation);
    shard_->commits.restore(*commit);
    shard_->durable.advance(commit->getMaxSeqNo());
    shard_->replicated.advance(commit->getMaxSeqNo());
    if (end_generation == commit->getLogGeneration())
      return finish(*shard_, done_, nullptr);
    if (shard_->is_replicated())  // Its log is kept, and a killed process may not have synced it.
      storage.sync(shard_->path_of(log_file_name(end_generation - 1)));
    submit(job_kind::write, &recovery::replay_entry);
  }

  /// One entry to a job, so that replay takes turns with other shards and waits for builds.
  void replay_entry() {
    const auto later = [this] {
      return job{
          [self = shared_from_this()] { self->submit(job_kind::write, &recovery::replay_entry); }};
    };
    if (!shard_->environment.budget->admit(later))
      return;
    const std::int64_t reached = shard_->writer.max_seq_no();
    const std::optional<log_entry> entry = reached < last_seq_no_ ? log_->next() : std::nullopt;
    if (!entry) {
      // The commit leaves the log behind, and with it a torn tail or writes that are to be dropped.
      shard_->replicated.advance(reached);
      return shard_->commits.flush(
          [&shard = *shard_, done = std::move(done_)](const error* failure) mutable {
            finish(shard, done, failure);
          });
    }
    std::vector<buffered_write> writes = parser_.parse(*entry, shard_->environment.jobs);
    shard_->writer.replay(*entry, std::move(writes), parser_.fields());
    later()();
  }

  static void finish(shard_parts& shard, completion& done, const error* failure) {
    if (failure == nullptr) {
      shard.writer.end_burst();
      shard.contents.expose();
      shard.is_open = true;
      shard.merges.resume();
    }
    done(failure);
  }

  std::shared_ptr<shard_parts> shard_;
  std::int64_t last_seq_no_;
  completion done_;
  std::optional<entry_reader> log_;
  entry_parser parser_;
};

}  // namespace

void recover(std::shared_ptr<shard_parts> shard, std::int64_t last_seq_no, completion done) {
  std::make_shared<recovery>(std::move(shard), last_seq_no, std::move(done))->start();
}

copy_position inspect_shard(disk& storage, const std::string& directory) {
  const message<schema::CommitPoint> commit = open_commit(storage, directory);
  copy_position found{{commit->getTerms(), commit->getMaxSeqNo()}, commit->getMaxSeqNo()};
  entry_reader log = entries_after(*commit, storage, directory);
  while (const std::optional<log_entry> entry = log.next())
    found.log.advance(entry->writes().getPrimaryTerm(), entry->last_seq_no());
  return found;
}

}  // namespace troupe
