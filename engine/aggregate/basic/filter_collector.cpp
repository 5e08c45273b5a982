#include "engine/aggregate/basic/filter_collector.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <vector>

#include "engine/aggregate/basic/fixed_buckets.hpp"
#include "engine/aggregate/basic/nested.hpp"
#include "engine/query/query_reader.hpp"
#include "engine/search/matcher.hpp"
#include "engine/search/searcher.hpp"

namespace troupe::aggregate {
namespace {

/// A bit for each row of a batch.
using row_marks = std::array<std::uint64_t, max_rows / 64>;

/// About what a query's matchers take for one segment.
constexpr std::size_t matcher_bytes_estimate = 2048;

/// The documents of a batch, each once, as a matcher wants them.
class distinct_rows {
public:
  void assign(const doc_rows& rows) noexcept {
    size_ = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      docs_[size_] = rows.docs[row];
      first_rows_[size_] = static_cast<std::uint16_t>(row);
      size_ += row == 0 || rows.docs[row] != rows.docs[row - 1] ? 1 : 0;
    }
    first_rows_[size_] = static_cast<std::uint16_t>(rows.size());
  }

  [[nodiscard]] row_marks matching(matcher* source) const {
    row_marks marks{};
    block_array<batch_place> places;
    for (std::size_t first = 0; source != nullptr && first < size_; first += block_size) {
      const doc_batch batch{docs_.data() + first, std::min(block_size, size_ - first)};
      const std::size_t count = source->select(batch, places.data());
      for (std::size_t i = 0; i < count; ++i) {
        const std::size_t place = first + places[i];
        for (std::size_t row = first_rows_[place]; row < first_rows_[place + 1]; ++row)
          set_bit(marks.data(), row);
      }
    }
    return marks;
  }

private:
  std::size_t size_ = 0;
  /// With the room that a `block_array` has past its end.
  std::array<doc_id, max_rows + block_size> docs_{};
  std::array<std::uint16_t, max_rows + 1> first_rows_{};
};

class filter_collector final : public slot_collector {
public:
  filter_collector(const aggregation& node, std::span<const json_value* const> clauses,
                   further_slots further, shard_scope& shard)
      : slot_collector(shard, slots_for_filters(clauses.size(), further),
                       further != further_slots::pairs),
        further_(further) {
    shard.memory.take(clauses.size() * matcher_bytes_estimate *
                      (shard.documents.segments().size() + 1));
    for (const json_value* clause : clauses) {
      query_reader reader{&shard.fields, shard.context};
      reader.nested_path() = nested_path_around(node);
      query unscored{constant_score_query{{reader.read(*clause)}}};
      filters_.push_back(shard.matches.related(std::move(unscored)));
    }
    marks_.resize(clauses.size());
  }

  void begin_segment(std::size_t index) override {
    slot_collector::begin_segment(index);
    matchers_.clear();
    for (const searcher& filter : filters_) {
      shard_.pace->step();
      matchers_.push_back(filter.matcher_for(index));
    }
  }

  void collect(const doc_rows& rows) override {
    require_room(rows.owner_end);
    distinct_.assign(rows);
    for (std::size_t slot = 0; slot < matchers_.size(); ++slot) {
      shard_.pace->step();
      marks_[slot] = distinct_.matching(matchers_[slot]);
      put_marked(rows, marks_[slot], slot);
    }
    if (further_ == further_slots::others)
      put_others(rows);
    else if (further_ == further_slots::pairs)
      put_pairs(rows);
  }

  void collect_run(doc_range docs, bucket_id owner) override {
    if (further_ != further_slots::none) {
      slot_collector::collect_run(docs, owner);
      return;
    }
    require_room(std::uint64_t{owner} + 1);
    for (std::size_t slot = 0; slot < matchers_.size(); ++slot)
      if (matchers_[slot] != nullptr)
        put_matches(*matchers_[slot], docs, bucket_of(owner, slot));
  }

private:
  void put_matches(matcher& source, doc_range docs, bucket_id bucket) {
    docs = docs.within(source.traits().span);
    if (docs.empty())
      return;
    if (children.empty()) {
      counts_[bucket] += static_cast<std::uint32_t>(
          source.count(docs, nullptr, std::numeric_limits<std::uint64_t>::max(), *shard_.pace));
      return;
    }
    std::array<doc_id, max_rows + block_size> found;
    while (!docs.empty()) {
      std::size_t size = 0;
      for (; !docs.empty() && size + block_size <= max_rows; shard_.pace->step())
        size += source.next(docs, found.data() + size);
      if (size > 0)
        put({.docs = {found.data(), size},
             .only_owner = bucket,
             .owner_end = bucket + 1,
             .is_consecutive = found[size - 1] - found[0] == size - 1});
    }
  }

  void put_marked(const doc_rows& rows, const row_marks& marks, std::size_t slot) {
    if (children.empty() && rows.owners == nullptr) {
      counts_[bucket_of(rows.only_owner, slot)] +=
          static_cast<std::uint32_t>(kernels::count_bits(marks));
      return;
    }
    for (std::size_t word = 0; word < marks.size(); ++word) {
      for (std::uint64_t bits = marks[word]; bits != 0; bits &= bits - 1) {
        const std::size_t row = word * 64 + static_cast<std::size_t>(std::countr_zero(bits));
        put_row(rows, row, bucket_of(rows.owner(row), slot));
      }
    }
    flush(rows);
  }

  void put_others(const doc_rows& rows) {
    row_marks others{};
    set_bits(others.data(), 0, rows.size());
    for (const row_marks& marks : marks_)
      kernels::subtract(others, marks.data());
    put_marked(rows, others, marks_.size());
  }

  void put_pairs(const doc_rows& rows) {
    std::size_t slot = marks_.size();
    for (std::size_t first = 0; first < marks_.size(); ++first) {
      shard_.pace->step();
      for (std::size_t second = first + 1; second < marks_.size(); ++second, ++slot) {
        row_marks both = marks_[first];
        if (kernels::intersect(both, marks_[second].data()))
          put_marked(rows, both, slot);
      }
    }
  }

  further_slots further_;
  std::vector<searcher> filters_;
  /// For each filter: in the open segment, and of the batch.
  std::vector<matcher*> matchers_;
  std::vector<row_marks> marks_;
  distinct_rows distinct_;
};

}  // namespace

std::uint32_t slots_for_filters(std::size_t filters, further_slots further) noexcept {
  if (further == further_slots::pairs)
    return static_cast<std::uint32_t>(filters * (filters + 1) / 2);
  return static_cast<std::uint32_t>(filters) + (further == further_slots::others ? 1 : 0);
}

std::unique_ptr<collector> make_filter_collector(const aggregation& node,
                                                 std::span<const json_value* const> clauses,
                                                 further_slots further, shard_scope& shard) {
  return std::make_unique<filter_collector>(node, clauses, further, shard);
}

}  // namespace troupe::aggregate
