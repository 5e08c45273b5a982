#include <optional>
#include <utility>

#include "engine/index/store/log_records.hpp"
#include "engine/index/store/shard_parts.hpp"
#include "engine/mapping/document_parser.hpp"
#include "engine/storage/commit_point.hpp"
#include "engine/storage/file_header.hpp"

namespace troupe {
namespace {

class recovery : public std::enable_shared_from_this<recovery> {
public:
  recovery(std::shared_ptr<shard_parts> shard, completion done)
      : shard_(std::move(shard)), done_(std::move(done)) {}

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
    log_ = std::make_unique<log_reader>(storage, shard_->directory, commit->getLogGeneration());
    shard_->writer.restore(*commit, log_->end_generation());
    shard_->commits.restore(*commit);
    shard_->durable.advance(commit->getMaxSeqNo());
    if (log_->end_generation() == commit->getLogGeneration())
      finish(*shard_, done_, nullptr);
    else
      submit(job_kind::write, &recovery::replay_record);
  }

  /// One record to a job, so that replay takes turns with other shards and waits for builds.
  void replay_record() {
    const auto later = [this] {
      return job{
          [self = shared_from_this()] { self->submit(job_kind::write, &recovery::replay_record); }};
    };
    if (!shard_->environment.budget->admit(later))
      return;
    const std::optional<message<schema::LogRecord>> record = log_->next();
    if (!record) {
      // The commit leaves the log behind, and with it any torn tail.
      return shard_->commits.flush(
          [&shard = *shard_, done = std::move(done_)](const error* failure) mutable {
            finish(shard, done, failure);
          });
    }
    if ((*record)->isMapping())
      fields_ = read_mapping((*record)->getMapping());
    else
      replay((*record)->getWrites(), record->owner());
    later()();
  }

  void replay(schema::LogRecord::Writes::Reader record, const std::shared_ptr<const void>& owner) {
    std::vector<buffered_write> writes;
    std::int64_t expected = shard_->writer.max_seq_no() + 1;
    for (const auto operation : record.getOperations()) {
      if (operation.getSeqNo() < expected)
        continue;  // The commit has it.
      if (operation.getSeqNo() > expected || !fields_)
        throw damaged_file(log_->path(), fmt::format("write {} is missing from the log", expected));
      buffered_write write{hashed_id{as_view(operation.getId())},
                           as_view(operation.getRouting()),
                           as_view(operation.getSource()),
                           {expected++, record.getPrimaryTerm(), operation.getVersion()},
                           {}};
      if (!write.is_delete())
        write.parsed = std::get<parsed_document>(
            parser_.parse(*fields_, {write.id.text, write.routing, write.source}));
      writes.push_back(std::move(write));
    }
    if (!writes.empty())
      shard_->writer.replay(std::move(writes), record.getTimeMillis(), owner, fields_);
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
  completion done_;
  std::unique_ptr<log_reader> log_;
  /// The mapping that the log says its writes were parsed with.
  std::shared_ptr<const mapping> fields_;
  document_parser parser_;
};

}  // namespace

void recover(std::shared_ptr<shard_parts> shard, completion done) {
  std::make_shared<recovery>(std::move(shard), std::move(done))->start();
}

}  // namespace troupe
