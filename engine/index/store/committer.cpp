#include "engine/index/store/committer.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "engine/storage/commit_point.hpp"
#include "engine/storage/file_header.hpp"

namespace troupe {
namespace {

using saved_segment = schema::CommitPoint::Segment;

std::string name_of(const live_segment& each) {
  const std::string& path = each.data().path();
  return path.substr(path.rfind('/') + 1);
}

bool holds(const view& documents, const std::string& path) {
  return std::ranges::any_of(documents.segments(),
                             [&](const live_segment& each) { return each.data().path() == path; });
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
      commit_and_tidy_(context, job_kind::sync, [this] { commit_and_tidy(); }) {
  if (context.is_replicated())
    retention_.wanted_after = -1;  // Until it is known that no copy is behind.
}

void committer::restore(schema::CommitPoint::Reader commit) {
  std::vector<live_segment> segments;
  for (const auto saved : commit.getSegments())
    segments.push_back(open_segment(context_, saved));
  contents_.restore(std::move(segments), commit.getMaxSeqNo());
  context_.next_segment_number = commit.getNextSegmentNumber();
  remember(contents_.state()->published);
  committed_seq_no_ = commit.getMaxSeqNo();
  const std::lock_guard lock{mutex_};
  kept_ = kept_log{commit};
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

void committer::retain(log_retention retention) {
  std::unique_lock lock{mutex_};
  retention_ = retention;
  if (is_trimming_ || kept_.spans.empty() || !kept_log{kept_}.trim(retention))
    return;
  is_trimming_ = true;
  lock.unlock();
  flush([this](const error* /*failure*/) {
    const std::lock_guard relock{mutex_};
    is_trimming_ = false;
  });
}

kept_log committer::kept() const {
  const std::lock_guard lock{mutex_};
  return kept_;
}

shard_image committer::image() {
  const std::shared_ptr<const shard_state> state = contents_.state();
  message_builder<schema::CommitPoint> point = describe(*state->published, state->published_seq_no);
  auto saved = point->getSegments();
  for (unsigned i = 0; i < saved.size(); ++i)
    saved[i].setName(segment_file_name(i));
  point->setNextSegmentNumber(saved.size());
  point->setKeptAfterSeqNo(state->published_seq_no);
  return {state->published, std::move(point).finish()};
}

void committer::cut() {
  const std::int64_t ticket = last_ticket_;
  const shard_writer::cut made = writer_.seal_and_roll();
  context_.durable.advance(made.seq_no);
  context_.published.await(made.seq_no, [this, ticket, made](const error* failure) {
    if (failure == nullptr)
      await_checkpoint(ticket, made);
  });
}

void committer::await_checkpoint(std::int64_t ticket, shard_writer::cut made) {
  std::unique_lock lock{mutex_};
  // Taken under the lock, so that no segment of it is removed before it is listed.
  const std::shared_ptr<const shard_state> state = contents_.state();
  pending_.push_back({ticket, made, state->published, state->published_seq_no});
  lock.unlock();
  const std::int64_t seq_no = state->published_seq_no;
  context_.replicated.await(context_.is_replicated() ? seq_no : -1,
                            [this, seq_no](const error* failure) {
                              if (failure != nullptr)
                                return;
                              {
                                const std::lock_guard relock{mutex_};
                                for (pending_flush& flush : pending_)
                                  flush.is_ready = flush.is_ready || flush.seq_no <= seq_no;
                              }
                              commit_and_tidy_.request();
                            });
}

void committer::commit_and_tidy() {
  std::unique_lock lock{mutex_};
  // The newest documents serve all the flushes that are ready, and the latest of their cuts.
  pending_flush ready{};
  for (; !pending_.empty() && pending_.front().is_ready; pending_.pop_front()) {
    const pending_flush& next = pending_.front();
    ready = {std::max(ready.ticket, next.ticket),
             next.ticket >= ready.ticket ? next.made : ready.made, next.documents, next.seq_no};
  }
  std::move(newly_retired_.begin(), newly_retired_.end(), std::back_inserter(retired_));
  newly_retired_.clear();
  const std::list<pending_flush> later = pending_;
  lock.unlock();

  if (ready.ticket > context_.flushed.reached())
    commit(ready);
  std::erase_if(retired_, [&](const std::string& path) {
    if (committed_paths_.contains(path) || std::ranges::any_of(later, [&](const auto& flush) {
          return holds(*flush.documents, path);
        }))
      return false;
    context_.environment.storage.remove(path);
    return true;
  });
  context_.flushed.advance(ready.ticket);
}

void committer::commit(const pending_flush& flush) {
  disk& storage = context_.environment.storage;
  std::unique_lock lock{mutex_};
  kept_log kept = kept_;
  const log_retention retention = retention_;
  lock.unlock();
  const std::uint64_t first_generation = kept.first_generation;
  const bool has_new_span = flush.made.log_generation > kept.end_generation();
  if (has_new_span) {
    kept_log::span added{flush.made.log_generation, flush.made.seq_no, 0};
    for (auto generation = kept.end_generation();
         context_.is_replicated() && generation < added.end_generation; ++generation)
      added.bytes += storage.map(context_.path_of(log_file_name(generation)))->bytes().size();
    kept.spans.push_back(added);
  }
  if (!kept.trim(retention) && !has_new_span && flush.documents == committed_view_.lock())
    return;

  message_builder<schema::CommitPoint> point = describe(*flush.documents, flush.seq_no);
  point->setNextSegmentNumber(context_.next_segment_number);
  kept.save(*point);
  bool has_new_segments = false;
  for (const live_segment& each : flush.documents->segments()) {
    if (!committed_paths_.contains(each.data().path())) {
      storage.sync(each.data().path());
      has_new_segments = true;
    }
  }
  if (has_new_segments)  // Their names must be durable before the commit's can be.
    storage.sync(context_.directory);
  write_commit(storage, context_.directory, point->asReader());

  remember(flush.documents);
  committed_seq_no_ = flush.seq_no;
  lock.lock();
  kept_ = kept;
  lock.unlock();
  for (auto generation = first_generation; generation < kept.first_generation; ++generation)
    storage.remove(context_.path_of(log_file_name(generation)));
}

message_builder<schema::CommitPoint> committer::describe(const view& documents,
                                                         std::int64_t seq_no) {
  message_builder<schema::CommitPoint> point;
  point->setMaxSeqNo(seq_no);
  writer_.save(*point);
  auto saved = point->initSegments(static_cast<unsigned>(documents.segments().size()));
  for (unsigned i = 0; i < saved.size(); ++i) {
    const live_segment& each = documents.segments()[i];
    saved[i].setName(name_of(each));
    if (each.deleted()) {
      const auto words = each.deleted()->words();
      saved[i].setDeleted(kj::arrayPtr(words.data(), words.size()).asBytes());
    }
  }
  return point;
}

void committer::remember(const std::shared_ptr<const view>& documents) {
  committed_view_ = documents;
  committed_paths_.clear();
  for (const live_segment& each : documents->segments())
    committed_paths_.insert(each.data().path());
}

}  // namespace troupe
