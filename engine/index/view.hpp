#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/index/doc_bitset.hpp"
#include "engine/index/segment.hpp"

namespace troupe {

/// A segment with its deletions at one moment. Cheap to copy.
class live_segment {
public:
  /// `deleted` holds whole blocks: a root document together with its nested ones. It may be null.
  explicit live_segment(std::shared_ptr<const segment> data,
                        std::shared_ptr<const doc_bitset> deleted = nullptr);

  [[nodiscard]] const segment& data() const noexcept { return *data_; }
  [[nodiscard]] const std::shared_ptr<const segment>& shared_data() const noexcept { return data_; }
  [[nodiscard]] const std::shared_ptr<const doc_bitset>& deleted() const noexcept {
    return deleted_;
  }
  [[nodiscard]] doc_id deleted_count() const noexcept { return deleted_count_; }
  [[nodiscard]] bool is_deleted(doc_id doc) const noexcept {
    return deleted_ && deleted_->contains(doc);
  }

  /// The documents that are never hits, being deleted or nested. Null if there are none.
  [[nodiscard]] const doc_bitset* hidden() const noexcept { return hidden_.get(); }
  [[nodiscard]] doc_id visible_count() const noexcept { return visible_count_; }

private:
  std::shared_ptr<const segment> data_;
  std::shared_ptr<const doc_bitset> deleted_;
  std::shared_ptr<const doc_bitset> hidden_;
  doc_id deleted_count_;
  doc_id visible_count_;
};

/// What a search reads: an immutable list of segments, oldest first, numbered one after another.
class view {
public:
  struct location {
    const live_segment& in;
    doc_id doc;
  };

  explicit view(std::vector<live_segment> segments = {});

  [[nodiscard]] std::span<const live_segment> segments() const noexcept { return segments_; }
  /// The view's number for the first document of `segments()[index]`.
  [[nodiscard]] doc_id base(std::size_t index) const noexcept { return bases_[index]; }
  /// Counts nested and deleted documents too.
  [[nodiscard]] doc_id doc_count() const noexcept { return bases_.back(); }
  /// Needs `doc < doc_count()`.
  [[nodiscard]] location locate(doc_id doc) const noexcept;

private:
  std::vector<live_segment> segments_;
  std::vector<doc_id> bases_;
};

}  // namespace troupe
