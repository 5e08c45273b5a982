#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/index/store/shard_context.hpp"
#include "engine/index/store/write_buffer.hpp"
#include "engine/index/view.hpp"

namespace troupe {

class merge_order;

/// Where a live document lies: in a buffer, or else in a segment.
struct document_location {
  [[nodiscard]] write_stamp stamp() const {
    return buffered != nullptr ? buffered->stamp : in->stamp(doc);
  }
  [[nodiscard]] stored_document load(std::string& buffer) const {
    return buffered != nullptr ? buffered->stored() : in->load(doc, buffer);
  }

  const buffered_write* buffered = nullptr;
  const segment* in = nullptr;
  doc_id doc = 0;
};

[[nodiscard]] std::optional<document_location> find_document(const view& documents,
                                                             const hashed_id& id);

/// All of a shard's writes at one moment. The segments are exactly the writes up to a sequence
/// number. A later write only hides what it replaces, which is deleted when its buffer is
/// published.
struct shard_state {
  [[nodiscard]] std::optional<document_location> find(const hashed_id& id) const;
  void prefetch(const hashed_id& id) const noexcept;

  /// Oldest first. Only the last may still grow.
  std::vector<std::shared_ptr<const write_buffer>> buffers;
  std::shared_ptr<const view> published = std::make_shared<view>();
  std::int64_t published_seq_no = -1;
  /// What `published` was at the last refresh, but for merges.
  std::shared_ptr<const view> visible = published;
};

/// Moves a shard from one state to the next. Any thread may call.
class shard_contents {
public:
  /// `on_change` is told when the segments have changed, and the paths of those that are gone.
  shard_contents(shard_context& context, std::function<void(std::vector<std::string>)> on_change);

  /// Never waits for more than the copy of a few pointers.
  [[nodiscard]] std::shared_ptr<const shard_state> state() const;
  [[nodiscard]] std::shared_ptr<const view> visible() const;

  void restore(std::vector<live_segment> segments, std::int64_t seq_no);
  void add_buffer(std::shared_ptr<const write_buffer> buffer);
  /// Turns a sealed buffer into a segment, in a job, and publishes that after the older ones.
  void build(std::shared_ptr<const write_buffer> buffer);
  /// Puts `merged` in the place of its inputs, and deletes from it what they lost meanwhile.
  void replace(const merge_order& order, const std::shared_ptr<const segment>& merged);
  /// Shows searches what has been published.
  void expose();
  void drop_buffers();

private:
  [[nodiscard]] std::shared_ptr<const segment> make_segment(const write_buffer& buffer);
  void publish(const write_buffer& buffer, std::shared_ptr<const segment> built);
  /// Returns the state that was replaced, so that the caller frees it outside any lock.
  std::shared_ptr<const shard_state> change(absl::FunctionRef<void(shard_state&)> edit);

  shard_context& context_;
  std::function<void(std::vector<std::string>)> on_change_;
  /// Held while the next list of segments is worked out.
  std::mutex segments_mutex_;
  /// Built but not published. The segment is null if the buffer left no live document.
  std::map<const write_buffer*, std::shared_ptr<const segment>> built_;
  mutable std::mutex state_mutex_;
  std::shared_ptr<const shard_state> state_ = std::make_shared<shard_state>();
};

}  // namespace troupe
