#include "engine/index/store/shard_contents.hpp"

#include <algorithm>
#include <utility>

#include "engine/index/document_order.hpp"
#include "engine/index/merge_order.hpp"
#include "engine/index/segment_builder.hpp"

namespace troupe {
namespace {

struct live_root {
  std::size_t segment;
  doc_id doc;
};

/// Only the newest segment that has an id can have it live.
std::optional<live_root> find_live(std::span<const live_segment> segments, const hashed_id& id) {
  for (std::size_t i = segments.size(); i-- > 0;)
    if (const std::optional<doc_id> doc = segments[i].data().find(id))
      return segments[i].is_deleted(*doc) ? std::nullopt : std::optional{live_root{i, *doc}};
  return std::nullopt;
}

/// `segments` without the documents that `buffer` replaces, and without those left empty.
std::vector<live_segment> apply_deletions(std::span<const live_segment> segments,
                                          const write_buffer& buffer,
                                          std::vector<std::string>& dropped) {
  std::vector<std::shared_ptr<doc_bitset>> changed(segments.size());
  for (const buffered_write& write : buffer.writes()) {
    const auto found = write.replaces ? find_live(segments, write.id) : std::nullopt;
    if (!found)
      continue;
    const live_segment& in = segments[found->segment];
    std::shared_ptr<doc_bitset>& deleted = changed[found->segment];
    if (!deleted)
      deleted = std::make_shared<doc_bitset>(in.deleted() ? *in.deleted()
                                                          : doc_bitset{in.data().doc_count()});
    for (doc_id doc = in.data().block_start(found->doc); doc <= found->doc; ++doc)
      deleted->insert(doc);
  }
  std::vector<live_segment> kept;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    live_segment next =
        changed[i] ? live_segment{segments[i].shared_data(), changed[i]} : segments[i];
    if (next.deleted_count() < next.data().doc_count())
      kept.push_back(std::move(next));
    else
      dropped.push_back(next.data().path());
  }
  return kept;
}

/// Marks in `deleted` the documents that a merge took from `input` and that `after` has lost.
/// `after` is null if it has lost all.
void carry_deletions(const merge_input& input, const live_segment* after, doc_bitset& deleted) {
  if (after != nullptr && after->deleted_count() == input.source().deleted_count())
    return;
  for (doc_id doc = 0; doc < input.data().doc_count(); ++doc)
    if (after == nullptr || after->is_deleted(doc))
      if (const doc_id merged = input.renumbered(doc); merged != no_doc)
        deleted.insert(merged);
}

/// The newest segment large enough to have trained a good compression dictionary.
const segment* newest_large(const view& documents) {
  constexpr std::uint64_t large_bytes = 1 << 20;
  const auto segments = documents.segments();
  const auto found = std::find_if(segments.rbegin(), segments.rend(), [](const live_segment& each) {
    return each.data().size_on_disk() >= large_bytes;
  });
  return found == segments.rend() ? nullptr : &found->data();
}

}  // namespace

std::optional<document_location> find_document(const view& documents, const hashed_id& id) {
  if (const std::optional<live_root> found = find_live(documents.segments(), id))
    return document_location{nullptr, &documents.segments()[found->segment].data(), found->doc};
  return std::nullopt;
}

std::optional<document_location> shard_state::find(const hashed_id& id) const {
  for (std::size_t i = buffers.size(); i-- > 0;)
    if (const buffered_write* write = buffers[i]->find(id))
      return write->is_delete() ? std::nullopt : std::optional{document_location{write}};
  return find_document(*published, id);
}

void shard_state::prefetch(const hashed_id& id) const noexcept {
  for (const auto& buffer : buffers)
    buffer->prefetch(id);
  for (const live_segment& each : published->segments())
    each.data().prefetch(id);
}

shard_contents::shard_contents(shard_context& context,
                               std::function<void(std::vector<std::string>)> on_change)
    : context_(context), on_change_(std::move(on_change)) {}

std::shared_ptr<const shard_state> shard_contents::state() const {
  const std::lock_guard lock{state_mutex_};
  return state_;
}

std::shared_ptr<const view> shard_contents::visible() const {
  const std::lock_guard lock{state_mutex_};
  return state_->visible;
}

void shard_contents::restore(std::vector<live_segment> segments, std::int64_t seq_no) {
  change([&](shard_state& next) {
    next.published = std::make_shared<view>(std::move(segments));
    next.published_seq_no = seq_no;
  });
  context_.published.advance(seq_no);
  expose();
}

void shard_contents::add_buffer(std::shared_ptr<const write_buffer> buffer) {
  change([&](shard_state& next) { next.buffers.push_back(std::move(buffer)); });
}

void shard_contents::build(std::shared_ptr<const write_buffer> buffer) {
  context_.run(job_kind::build, [this, buffer = std::move(buffer)] {
    context_.check_running();
    publish(*buffer, make_segment(*buffer));
  });
}

std::shared_ptr<const segment> shard_contents::make_segment(const write_buffer& buffer) {
  std::vector<new_document> documents;
  documents.reserve(buffer.writes().size());
  for (const buffered_write& write : buffer.writes())
    if (!write.is_delete() && !write.superseded)
      documents.push_back({write.id.text, write.routing, write.source, write.stamp, &write.parsed});
  if (documents.empty())
    return nullptr;
  const std::shared_ptr<const shard_config> config = context_.config();
  sort_documents(documents, index_sort_of(*config->fields));
  const std::shared_ptr<const view> relatives = state()->published;
  return build_segment(context_.environment.storage, context_.new_segment_path(), documents,
                       newest_large(*relatives), context_.environment.jobs);
}

void shard_contents::publish(const write_buffer& buffer, std::shared_ptr<const segment> built) {
  std::vector<std::string> dropped;
  // Freeing a buffer takes long enough to be kept from whoever else holds its state.
  std::vector<std::shared_ptr<const shard_state>> replaced;
  std::unique_lock lock{segments_mutex_};
  built_.emplace(&buffer, std::move(built));
  std::shared_ptr<const shard_state> current = state();
  for (; !current->buffers.empty(); current = state()) {
    const write_buffer& oldest = *current->buffers.front();
    auto ready = built_.extract(&oldest);
    if (!ready)
      break;
    auto segments = apply_deletions(current->published->segments(), oldest, dropped);
    if (ready.mapped())
      segments.emplace_back(std::move(ready.mapped()));
    const auto published = std::make_shared<view>(std::move(segments));
    replaced.push_back(change([&](shard_state& next) {
      next.published = published;
      next.published_seq_no = oldest.writes().back().stamp.seq_no;
      next.buffers.erase(next.buffers.begin());
    }));
  }
  lock.unlock();
  context_.published.advance(current->published_seq_no);
  on_change_(std::move(dropped));
}

void shard_contents::replace(const merge_order& order,
                             const std::shared_ptr<const segment>& merged) {
  std::unique_lock lock{segments_mutex_};
  const std::shared_ptr<const view> before = state()->published;
  std::vector<live_segment> segments{before->segments().begin(), before->segments().end()};
  std::vector<std::string> dropped;
  const auto deleted = std::make_shared<doc_bitset>(merged->doc_count());
  std::optional<std::ptrdiff_t> place;
  for (const merge_input& input : order.inputs()) {
    const auto now = std::find_if(segments.begin(), segments.end(), [&](const live_segment& each) {
      return &each.data() == &input.data();
    });
    carry_deletions(input, now == segments.end() ? nullptr : &*now, *deleted);
    if (now != segments.end()) {
      dropped.push_back(input.data().path());
      place = now - segments.begin();
      segments.erase(now);
    }
  }
  if (place)
    segments.emplace(segments.begin() + *place, merged, deleted->count() > 0 ? deleted : nullptr);
  else
    dropped.push_back(merged->path());
  const auto published = std::make_shared<view>(std::move(segments));
  change([&](shard_state& next) {
    if (next.visible == next.published)
      next.visible = published;
    next.published = published;
  });
  lock.unlock();
  on_change_(std::move(dropped));
}

void shard_contents::expose() {
  const auto replaced = change([](shard_state& next) { next.visible = next.published; });
  context_.visible.advance(replaced->published_seq_no);
}

void shard_contents::drop_buffers() {
  change([](shard_state& next) { next.buffers.clear(); });
}

std::shared_ptr<const shard_state> shard_contents::change(
    absl::FunctionRef<void(shard_state&)> edit) {
  const std::lock_guard lock{state_mutex_};
  auto next = std::make_shared<shard_state>(*state_);
  edit(*next);
  return std::exchange(state_, std::move(next));
}

}  // namespace troupe
