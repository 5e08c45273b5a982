#include "engine/index/store/committer.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "engine/storage/commit_point.hpp"
#include "engine/storage/file_header.hpp"

namespace troupe {
namespace {

using saved_segment = schema::CommitPoint::Segment;

void save_segment(saved_segment::Builder out, const live_segment& each) {
  const std::string& path = each.data().path();
  out.setName(path.substr(path.rfind('/') + 1));
  if (each.deleted()) {
    const auto words = each.deleted()->words();
    out.setDeleted(kj::arrayPtr(words.data(), words.size()).asBytes());
  }
}

live_segment open_segment(const shard_context& context, saved_segment::Reader saved) {
  auto data = std::make_shared<segment>(context.environment.storage,
                                        context.path_of(as_view(saved.getName())));
  if (!saved.hasDeleted())
    return live_segment{std::move(data)};
  auto deleted = std::make_shared<doc_bitset>(data->doc_count());
  if (saved.getDeleted().size() != deleted->words().size_bytes())
    throw damaged_file(data->path(), "it is not the segment that the commit point describes");
  std::memcpy(deleted->words().data(), saved.getDeleted().begin(), saved.getDeleted().size());
  return live_segment{std::move(data), std::move(deleted)};
}

}  // namespace

committer::committer(shard_context& context, shard_contents& contents, shard_writer& writer)
    : context_(context),
      contents_(contents),
      writer_(writer),
      cut_(context, job_kind::sync, [this] { cut(); }),
      commit_and_tidy_(context, job_kind::sync, [this] { commit_and_tidy(); }) {}

void committer::restore(schema::CommitPoint::Reader commit) {
  std::vector<live_segment> segments;
  for (const auto saved : commit.getSegments())
    segments.push_back(open_segment(context_, saved));
  contents_.restore(std::move(segments), commit.getMaxSeqNo());
  context_.next_segment_number = commit.getNextSegmentNumber();
  remember(contents_.state()->published);
  committed_seq_no_ = commit.getMaxSeqNo();
  committed_generation_ = commit.getLogGeneration();
}

void committer::flush(completion done) {
  context_.flushed.await(++last_ticket_, std::move(done));
  cut_.request();
}

void committer::retire(std::vector<std::string> paths) {
  if (paths.empty())
    return;
  {
    const std::lock_guard lock{mutex_};
    std::move(paths.begin(), paths.end(), std::back_inserter(newly_retired_));
  }
  commit_and_tidy_.request();
}

void committer::cut() {
  const std::int64_t ticket = last_ticket_;
  const shard_writer::cut made = writer_.seal_and_roll();
  context_.durable.advance(made.seq_no);
  context_.published.await(made.seq_no, [this, ticket, made](const error* failure) {
    if (failure != nullptr)
      return;
    {
      const std::lock_guard lock{mutex_};
      if (ticket > ready_.ticket)
        ready_ = {ticket, made.log_generation};
    }
    commit_and_tidy_.request();
  });
}

void committer::commit_and_tidy() {
  std::unique_lock lock{mutex_};
  const ready_flush ready = ready_;
  std::move(newly_retired_.begin(), newly_retired_.end(), std::back_inserter(retired_));
  newly_retired_.clear();
  lock.unlock();

  if (ready.ticket > context_.flushed.reached())
    commit(ready.log_generation);
  std::erase_if(retired_, [this](const std::string& path) {
    if (committed_paths_.contains(path))
      return false;
    context_.environment.storage.remove(path);
    return true;
  });
  context_.flushed.advance(ready.ticket);
}

void committer::commit(std::uint64_t log_generation) {
  std::shared_ptr<const shard_state> state = contents_.state();
  const std::shared_ptr<const view> documents = state->published;
  const std::int64_t seq_no = state->published_seq_no;
  state.reset();  // Its buffers should not wait for the disk.
  if (documents == committed_view_.lock() && log_generation == committed_generation_)
    return;

  disk& storage = context_.environment.storage;
  message_builder<schema::CommitPoint> point;
  point->setMaxSeqNo(seq_no);
  point->setLogGeneration(log_generation);
  point->setNextSegmentNumber(context_.next_segment_number);
  writer_.save_tombstones(*point);
  auto saved = point->initSegments(static_cast<unsigned>(documents->segments().size()));
  bool has_new_segments = false;
  for (unsigned i = 0; i < saved.size(); ++i) {
    const live_segment& each = documents->segments()[i];
    save_segment(saved[i], each);
    if (!committed_paths_.contains(each.data().path())) {
      storage.sync(each.data().path());
      has_new_segments = true;
    }
  }
  if (has_new_segments)  // Their names must be durable before the commit's can be.
    storage.sync(context_.directory);
  write_commit(storage, context_.directory, point->asReader());

  remember(documents);
  committed_seq_no_ = seq_no;
  for (; committed_generation_ < log_generation; ++committed_generation_)
    storage.remove(context_.path_of(log_file_name(committed_generation_)));
}

void committer::remember(const std::shared_ptr<const view>& documents) {
  committed_view_ = documents;
  committed_paths_.clear();
  for (const live_segment& each : documents->segments())
    committed_paths_.insert(each.data().path());
}

}  // namespace troupe
