#include "engine/index/merge_order.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "engine/index/document_order.hpp"
#include "engine/index/format/field_reader.hpp"

namespace troupe {
namespace {

/// Reads one key of the sort from one segment.
class key_reader {
public:
  key_reader(const index_sort_key& key, const segment& data) : key_(&key) {
    const field_reader* field = data.field(key.field->name);
    if (field == nullptr)
      return;
    values_ = field->values();
    if (field->layout().column == column_kind::ordinals)
      terms_.emplace(field->terms());
  }

  void read(doc_id doc, order_value& out) {
    if (!values_ || (*values_)[doc].empty()) {
      out = order_value::missing(*key_);
      return;
    }
    const column_values own = (*values_)[doc];
    const std::int64_t stored = own[key_->use_greatest ? own.size() - 1 : 0];
    if (!terms_) {
      out.number = stored;
      return;
    }
    if (std::exchange(ordinal_, stored) != stored)
      terms_->seek_ordinal(static_cast<std::uint32_t>(stored));
    out.number = 0;
    out.term = terms_->term();
  }

private:
  const index_sort_key* key_;
  std::optional<column> values_;
  std::optional<term_cursor> terms_;
  /// Where `terms_` stands.
  std::int64_t ordinal_ = -1;
};

/// Walks the root documents of a segment that are not deleted.
class root_cursor {
public:
  root_cursor(const live_segment& source, std::span<const index_sort_key> keys)
      : source_(&source), row_(keys.size()) {
    readers_.reserve(keys.size());
    for (const index_sort_key& key : keys)
      readers_.emplace_back(key, source.data());
  }

  /// False at the end.
  bool next() {
    const doc_bitset* hidden = source_->hidden();
    const doc_id doc_count = source_->data().doc_count();
    while (end_ < doc_count && hidden != nullptr && hidden->contains(end_))
      ++end_;
    if (end_ == doc_count)
      return false;
    for (std::size_t key = 0; key < row_.size(); ++key)
      readers_[key].read(end_, row_[key]);
    ++end_;
    return true;
  }

  /// The document, after its nested ones.
  [[nodiscard]] doc_range block() const { return {source_->data().block_start(end_ - 1), end_}; }
  [[nodiscard]] const order_value* row() const noexcept { return row_.data(); }

private:
  const live_segment* source_;
  std::vector<key_reader> readers_;
  std::vector<order_value> row_;
  doc_id end_ = 0;
};

}  // namespace

merge_input::merge_input(const live_segment& source, doc_id first)
    : source_(&source), first_(first) {
  if (source.deleted_count() == 0)
    return;
  doc_id deleted = 0;
  for (const std::uint64_t word : source.deleted()->words()) {
    deleted_before_.push_back(deleted);
    deleted += static_cast<doc_id>(std::popcount(word));
  }
}

merge_input::merge_input(const live_segment& source, std::vector<doc_id> numbers) noexcept
    : source_(&source), numbers_(std::move(numbers)) {}

merge_order::merge_order(const std::vector<live_segment>& segments,
                         std::span<const index_sort_key> keys)
    : segments_(segments) {
  for (const live_segment& each : segments) {
    inputs_.emplace_back(each, doc_count_);
    doc_count_ += each.data().doc_count() - each.deleted_count();
  }
  if (!keys.empty() && segments.size() > 1)
    interleave(keys);
}

void merge_order::interleave(std::span<const index_sort_key> keys) {
  std::vector<root_cursor> cursors;
  std::vector<std::vector<doc_id>> numbers;
  std::vector<std::uint32_t> heap;
  cursors.reserve(segments_.size());
  for (std::uint32_t input = 0; input < segments_.size(); ++input) {
    numbers.emplace_back(segments_[input].data().doc_count(), no_doc);
    if (cursors.emplace_back(segments_[input], keys).next())
      heap.push_back(input);
  }
  const auto later = [&](std::uint32_t left, std::uint32_t right) {
    const int sign = compare_rows(cursors[left].row(), cursors[right].row(), keys);
    return sign != 0 ? sign > 0 : left > right;
  };
  origins_.reserve(doc_count_);
  for (std::make_heap(heap.begin(), heap.end(), later); !heap.empty();) {
    std::pop_heap(heap.begin(), heap.end(), later);
    const std::uint32_t input = heap.back();
    for (doc_range block = cursors[input].block(); !block.empty(); ++block.from) {
      numbers[input][block.from] = static_cast<doc_id>(origins_.size());
      origins_.push_back({input, block.from});
    }
    if (cursors[input].next())
      std::push_heap(heap.begin(), heap.end(), later);
    else
      heap.pop_back();
  }
  for (std::size_t input = 0; input < inputs_.size(); ++input)
    inputs_[input] = {segments_[input], std::move(numbers[input])};
}

void merge_order::for_each_doc(absl::FunctionRef<void(const segment&, doc_id)> visit) const {
  if (interleaves()) {
    for (const origin from : origins_)
      visit(segments_[from.input].data(), from.doc);
    return;
  }
  for (const live_segment& input : segments_)
    for (doc_id doc = 0, end = input.data().doc_count(); doc < end; ++doc)
      if (!input.is_deleted(doc))
        visit(input.data(), doc);
}

}  // namespace troupe
