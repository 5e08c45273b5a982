#pragma once

#include <absl/functional/function_ref.h>

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/index/view.hpp"
#include "engine/mapping/index_sort.hpp"

namespace troupe {

/// One input of a merge, with the numbers that its documents get. Those ascend as its own do.
class merge_input {
public:
  /// Numbers them one after another.
  merge_input(const live_segment& source, doc_id first);
  /// `numbers` has one for each document.
  merge_input(const live_segment& source, std::vector<doc_id> numbers) noexcept;

  [[nodiscard]] const live_segment& source() const noexcept { return *source_; }
  [[nodiscard]] const segment& data() const noexcept { return source_->data(); }

  /// `no_doc` for a deleted document.
  [[nodiscard]] doc_id renumbered(doc_id doc) const noexcept {
    if (deleted_before_.empty())
      return numbers_.empty() ? first_ + doc : numbers_[doc];
    const std::uint64_t word = source_->deleted()->words()[doc / 64];
    if ((word >> doc % 64 & 1) != 0)
      return no_doc;
    return first_ + doc - deleted_before_[doc / 64] -
           static_cast<doc_id>(std::popcount(word & low_bits(doc % 64)));
  }

private:
  const live_segment* source_;
  doc_id first_ = 0;
  /// For each 64 documents. Empty if none is deleted, or if there are `numbers_`.
  std::vector<doc_id> deleted_before_;
  std::vector<doc_id> numbers_;
};

/// Numbers the documents of a merge that are not deleted. Borrows the segments.
class merge_order {
public:
  struct origin {
    std::uint32_t input;
    doc_id doc;
  };

  /// The segments follow one another, unless they are in the order of `keys`: then their documents
  /// are interleaved to keep that order, which takes 12 bytes for each.
  merge_order(const std::vector<live_segment>& segments, std::span<const index_sort_key> keys = {});

  [[nodiscard]] std::span<const live_segment> segments() const noexcept { return segments_; }
  [[nodiscard]] std::span<const merge_input> inputs() const noexcept { return inputs_; }
  [[nodiscard]] doc_id doc_count() const noexcept { return doc_count_; }

  [[nodiscard]] bool interleaves() const noexcept { return !origins_.empty(); }
  /// By new number. Empty unless it interleaves.
  [[nodiscard]] std::span<const origin> origins() const noexcept { return origins_; }
  /// Visits the documents in their new order, with their old numbers.
  void for_each_doc(absl::FunctionRef<void(const segment&, doc_id)> visit) const;

private:
  void interleave(std::span<const index_sort_key> keys);

  std::span<const live_segment> segments_;
  std::vector<merge_input> inputs_;
  std::vector<origin> origins_;
  doc_id doc_count_ = 0;
};

}  // namespace troupe
