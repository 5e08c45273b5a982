// A shard keeps the first `size` keys after `after`. Once it has that many, the last of them bounds
// the first source, and most documents end at one comparison with that bound, or with their block.
// Only the rest have their other sources read.

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <span>

#include <absl/container/flat_hash_map.h>

#include "engine/aggregate/keys/composite.hpp"
#include "engine/aggregate/keys/source_reader.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/query/query_parser.hpp"

namespace troupe::aggregate {
namespace {

/// Writes the places of the values in a window that is not empty, and returns how many there are.
std::size_t places_within(std::span<const std::int64_t> values, const source_reader::window& wanted,
                          std::uint32_t* out) noexcept {
  const auto least = static_cast<std::uint64_t>(wanted.least);
  const std::uint64_t width = static_cast<std::uint64_t>(wanted.greatest) - least;
  std::size_t found = 0;
  // A mask for each 64 values, which compilers fill by vector comparisons.
  for (std::size_t start = 0; start < values.size(); start += 64) {
    const std::size_t count = std::min<std::size_t>(64, values.size() - start);
    std::uint64_t mask = 0;
    for (std::uint64_t bit = 0; bit < count; ++bit) {
      const bool is_inside = static_cast<std::uint64_t>(values[start + bit]) - least <= width;
      mask |= static_cast<std::uint64_t>(is_inside) << bit;
    }
    for (; mask != 0; mask &= mask - 1)
      out[found++] =
          static_cast<std::uint32_t>(start) + static_cast<std::uint32_t>(std::countr_zero(mask));
  }
  return found;
}

class composite_collector final : public bucket_collector {
public:
  composite_collector(const composite_aggregation& node, shard_scope& shard)
      : bucket_collector(shard),
        size_(node.size),
        first_(node.size, shard.memory),
        ranks_(node.sources.size(), 0, shard.memory),
        known_(rank_map::allocator_type{shard.memory}) {
    if (node.size > shard.max_buckets)
      throw error{{"too_many_buckets_exception", 400},
                  "Trying to create too many buckets. Must be less than or equal to: [{}] but was "
                  "[{}]. This limit can be set by changing the [search.max_buckets] cluster level "
                  "setting.",
                  shard.max_buckets,
                  node.size};
    for (const composite_source& source : node.sources) {
      readers_.push_back(std::make_unique<source_reader>(source, node, shard));
      level& added = levels_.emplace_back(level{.reader = readers_.back().get()});
      if (node.after != nullptr)
        added.after =
            source.parse(*node.after->find(source.name), added.reader->kind(), shard.context.now);
    }
    // Most buckets that are opened are pushed off the page again.
    if (!node.children.empty())
      hold_children_back();
  }

  void begin_segment(std::size_t index) override {
    known_.clear();
    for (level& one : levels_) {
      one.reader->open(index);
      if (one.after)
        one.after_rank = one.reader->rank_of(*one.after);
    }
    tighten();
    bucket_collector::begin_segment(index);
  }

  void collect(const doc_rows& rows) override {
    const std::size_t count = choose_rows(rows);
    if (count == 0)
      return;
    for (std::size_t at = 0; at < count; ++at)
      docs_[at] = rows.docs[chosen_[at]];
    const doc_rows candidates{.docs = {docs_.data(), count}};
    for (level& one : levels_) {
      if (&one != &levels_.front())
        one.found = one.reader->values(candidates);
      one.next = 0;
    }
    for (std::size_t at = 0; at < count; ++at) {
      bool has_keys = levels_.front().move_to(chosen_[at]);
      for (level& one : std::span{levels_}.subspan(1))
        has_keys &= one.move_to(at);
      if (has_keys)
        visit(rows, chosen_[at], 0, true, true);
      if (offers_ > size_ / 8)
        tighten();
    }
    flush(rows);
  }

  void collect_run(doc_range docs, bucket_id owner) override {
    if (!levels_.front().reader->may_reach(docs, window_))
      return;
    if (docs.size() <= 4 * max_rows) {
      shard_.pace->step();
      bucket_collector::collect_run(docs, owner);
      return;
    }
    const doc_id middle = docs.from + docs.size() / 2;
    collect_run({docs.from, middle}, owner);
    collect_run({middle, docs.to}, owner);
  }

  void describe(partial_writer& out) override {
    for (const level& one : levels_)
      one.reader->kind().write(out);
  }

  void write(bucket_id /*owner*/, partial_writer& out) override {
    out.integer(std::ssize(first_.keys()));
    for (const auto& [key, bucket] : first_.keys()) {
      out.bytes(key);
      write_bucket(bucket, out);
    }
  }

private:
  /// One source, with the bounds of the page and the document at hand.
  struct level {
    /// Rows must ascend. False if the document gets no key.
    bool move_to(std::size_t row) noexcept {
      std::size_t start = row;
      if (found.rows == nullptr && !found.values.empty()) {
        next = row + 1;
      } else {
        while (next < found.values.size() && found.rows[next] < row)
          ++next;
        start = next;
        while (next < found.values.size() && found.rows[next] == row)
          ++next;
      }
      values = found.values.subspan(start, next - start);
      return !values.empty() || reader->source().has_missing_bucket;
    }
    /// The document's ranks ascend with `place`.
    [[nodiscard]] part_rank rank_at(std::size_t place) const noexcept {
      if (values.empty())
        return reader->null_rank();
      return reader->rank_of(
          values[reader->source().is_descending ? values.size() - 1 - place : place]);
    }

    source_reader* reader;
    std::optional<key_part> after{};
    part_rank after_rank = source_reader::lowest;
    part_rank last_rank = source_reader::highest;
    row_values<std::int64_t> found{};
    std::size_t next = 0;
    std::span<const std::int64_t> values{};
  };

  using rank_list = counted_vector<part_rank>;
  using rank_map = absl::flat_hash_map<rank_list, bucket_id, absl::Hash<rank_list>, std::equal_to<>,
                                       counted_allocator<std::pair<const rank_list, bucket_id>>>;

  /// Reads the first source, and lists the rows that it may let onto the page.
  std::size_t choose_rows(const doc_rows& rows) {
    level& first = levels_.front();
    first.found = first.reader->values(rows);
    if (first.found.rows == nullptr && first.found.values.size() == rows.size())
      return window_.least > window_.greatest
                 ? 0
                 : places_within(first.found.values, window_, chosen_.data());
    const auto is_wanted = [&](std::int64_t value) {
      return value >= window_.least && value <= window_.greatest;
    };
    std::size_t count = 0;
    first.next = 0;
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
      first.move_to(row);
      if (first.values.empty() ? window_.has_null : std::ranges::any_of(first.values, is_wanted))
        chosen_[count++] = row;
    }
    return count;
  }

  /// Puts a document under its keys that begin with the first `depth` of `ranks_`, in their order.
  /// The flags say whether those equal the bounds' own. False once a key is past the page.
  bool visit(const doc_rows& rows, std::size_t row, std::size_t depth, bool at_after,
             bool at_last) {
    if (depth == levels_.size()) {
      if (at_after)
        return true;
      const std::optional<bucket_id> bucket = bucket_of_ranks();
      if (bucket)
        put_row(rows, row, *bucket);
      return bucket.has_value();
    }
    const level& one = levels_[depth];
    for (std::size_t place = 0; place < std::max<std::size_t>(one.values.size(), 1); ++place) {
      const part_rank rank = one.rank_at(place);
      if (at_after && rank < one.after_rank)
        continue;
      if (at_last && rank > one.last_rank)
        return false;
      ranks_[depth] = rank;
      if (!visit(rows, row, depth + 1, at_after && rank == one.after_rank,
                 at_last && rank == one.last_rank))
        return false;
    }
    return true;
  }

  /// May be a bucket that has left the page since.
  std::optional<bucket_id> bucket_of_ranks() {
    if (const auto found = known_.find(ranks_); found != known_.end())
      return found->second;
    shard_.pace->step();
    ++offers_;
    key_.clear();
    for (std::size_t depth = 0; depth < levels_.size(); ++depth) {
      source_reader& reader = *levels_[depth].reader;
      reader.source().append(reader.part_at(ranks_[depth]), reader.type(), key_);
    }
    const std::optional<bucket_id> bucket = first_.offer(key_);
    if (!bucket)
      return std::nullopt;
    if (known_.size() > 2 * size_ + 64)
      known_.clear();
    known_.emplace(ranks_, *bucket);
    return bucket;
  }

  /// Moves the upper bound down to the last key of a full page.
  void tighten() {
    offers_ = 0;
    if (first_.is_full()) {
      std::string_view last = first_.keys().rbegin()->first;
      for (level& one : levels_)
        one.last_rank = one.reader->rank_of(one.reader->source().take(one.reader->type(), last));
    }
    const level& first = levels_.front();
    window_ = first.reader->between(first.after_rank, first.last_rank);
  }

  std::size_t size_;
  std::vector<std::unique_ptr<source_reader>> readers_;
  std::vector<level> levels_;
  first_keys first_;
  source_reader::window window_{};
  rank_list ranks_;
  /// Spares the look-up of terms for keys that the open segment has had before.
  rank_map known_;
  /// Since the bound last moved.
  std::size_t offers_ = 0;
  std::string key_;
  std::array<std::uint32_t, max_rows> chosen_{};
  std::array<doc_id, max_rows> docs_{};
};

}  // namespace

std::unique_ptr<collector> composite_aggregation::make_collector(shard_scope& shard) const {
  return std::make_unique<composite_collector>(*this, shard);
}

}  // namespace troupe::aggregate
