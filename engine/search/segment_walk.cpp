#include "engine/search/segment_walk.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <vector>

#include "engine/search/bucket_walk.hpp"
#include "engine/search/set_matchers.hpp"

namespace troupe {
namespace {

using counting = matcher_traits::counting;

/// Most intersections have fewer matches than this, and so are found once for both purposes.
constexpr std::uint64_t matches_scored_while_counting = 1024;

/// With fewer matches to a zone than this, reading them all beats putting the zones in order.
constexpr std::uint64_t matches_per_ordered_zone = 4;

/// A zone or a block, ordered by its promise.
struct doc_run {
  sort_rank best;
  doc_id index;

  auto operator<=>(const doc_run&) const = default;  // NOLINT(modernize-use-nullptr)
};

doc_range docs_of_block(doc_id block) noexcept {
  constexpr doc_id size = block_size;
  return {block * size, (block + 1) * size};
}

}  // namespace

void segment_walk::count_in(doc_range range) {
  if (count_.open() && !range.empty()) {
    const std::uint64_t room = count_.limit - count_.total;
    count_.total += source_.count(range, segment_.hidden(), std::max(room, room + 1), pace_);
  }
}

void segment_walk::count_batch(doc_batch docs) {
  block_array<batch_place> places;
  const doc_bitset* hidden = segment_.hidden();
  count_.total += hidden == nullptr
                      ? docs.size()
                      : select_by_bit(docs, hidden->words().data(), false, places.data());
}

void segment_walk::by_score(hit_sink& sink) {
  doc_range range = source_.traits().span;
  const counting cost = source_.traits().count;
  const std::uint64_t before = count_.total;
  block_array<doc_id> docs;
  block_array<float> scores;
  while (cost != counting::far_cheaper && count_.open() && !range.empty() &&
         (cost == counting::as_costly || count_.total - before < matches_scored_while_counting)) {
    const doc_batch found{docs.data(), source_.next_scored(range, 0, docs.data(), scores.data())};
    count_batch(found);
    if (!found.empty())
      sink.offer(found, scores.data());
    pace_.step();
  }
  count_in(range);
  source_.rank(range, sink, pace_);
}

void segment_walk::by_score(top_rows& rows) {
  const doc_range span = source_.traits().span;
  const doc_id cursor = std::min(rows.first_to_tie_with_cursor(), span.to);
  if (cursor <= span.from)
    return by_score(static_cast<hit_sink&>(rows));
  // Where many documents score alike, those after the cursor fill the page.
  only_count();
  source_.rank({cursor, span.to}, rows, pace_);
  if (!rows.is_full_of_ties())
    source_.rank({span.from, cursor}, rows, pace_);
}

void segment_walk::by_key(top_rows& rows, const sort_key& first) {
  const matcher_traits& traits = source_.traits();
  if (first.by == sort_key::source::field && !rows.may_want(rows.first_key().bounds(), traits.span))
    return only_count();
  const column* values = rows.first_key().values();
  const bool counts_all_anyway = traits.count == counting::as_costly && count_.open() &&
                                 count_.limit - count_.total >= traits.matches;
  if (values == nullptr || counts_all_anyway || rows.follows_documents() ||
      traits.matches < traits.span.size() / zone_size * matches_per_ordered_zone)
    return in_order(rows);
  only_count();
  const field_reader* points = rows.first_key().nearest_first();
  if (points != nullptr && pays_to_walk_buckets(*points, source_))
    nearest_first(rows, *points);
  else
    best_zones_first(rows, *values);
}

void segment_walk::in_order(top_rows& rows) {
  doc_range range = source_.traits().span;
  if (rows.follows_documents()) {
    const doc_id first = rows.first_after_cursor(range);
    count_in({range.from, first});
    range.from = first;
  }
  block_array<doc_id> docs;
  for (; !range.empty(); pace_.step()) {
    if (rows.follows_documents() && rows.is_past(range.from))
      return count_in(range);
    const doc_batch found{docs.data(), source_.next(range, docs.data())};
    count_batch(found);
    if (!found.empty())
      rows.offer(found, nullptr);
  }
}

void segment_walk::nearest_first(top_rows& rows, const field_reader& points) {
  const auto best_rank = [&rows](const value_bounds& bounds) {
    return rows.first_key().bounds(bounds).best;
  };
  const auto is_wanted = [&](sort_rank best) {
    return rows.may_want({best, std::numeric_limits<sort_rank>::max()}, source_.traits().span);
  };
  const auto visit = [&](doc_batch docs) {
    candidate_batch found{docs};
    found.keep_matches(source_);
    if (found.size > 0)
      rows.offer(found.batch(), nullptr);
  };
  walk_buckets(points, {best_rank, is_wanted, visit}, pace_);
}

void segment_walk::best_zones_first(top_rows& rows, const column& values) {
  const doc_range span = source_.traits().span;
  const auto bounds_of = [&](doc_id zone) {
    return rows.first_key().bounds(values.zones()[zone].bounds());
  };
  std::vector<doc_run> zones;
  zones.reserve(span.size() / zone_size + 2);
  for (doc_id zone = span.from / zone_size; zone * zone_size < span.to; ++zone) {
    const rank_bounds bounds = bounds_of(zone);
    const doc_range docs = docs_of_zone(zone, values.doc_count());
    if (rows.may_want(bounds, docs))
      zones.push_back({rows.best_wanted(bounds, docs), zone});
  }
  std::make_heap(zones.begin(), zones.end(), std::greater{});
  for (; !zones.empty(); zones.pop_back(), pace_.step()) {
    std::pop_heap(zones.begin(), zones.end(), std::greater{});
    const doc_range docs = docs_of_zone(zones.back().index, values.doc_count());
    if (!rows.may_want(bounds_of(zones.back().index), docs))
      return;
    best_blocks_first(rows, values, docs);
  }
}

void segment_walk::best_blocks_first(top_rows& rows, const column& values, doc_range zone) {
  constexpr std::size_t words_per_block = block_size / 64;
  const doc_range window = first_window(zone);
  window_bits scratch;
  const std::uint64_t* bits = bits_of(source_, window, scratch);
  const auto words_of = [&](doc_id block) {
    const std::size_t first = (block * block_size - window.from) / 64;
    return std::span{bits + first, std::min(words_per_block, window.size() / 64 - first)};
  };
  const auto bounds_of = [&](doc_id block) {
    return rows.first_key().bounds(values.blocks()[block].bounds());
  };

  std::array<doc_run, zone_size / block_size> blocks;
  std::size_t count = 0;
  for (doc_id block = zone.from / block_size; block * block_size < zone.to; ++block) {
    if ((words_of(block).front() | words_of(block).back()) == 0)
      continue;
    if (const rank_bounds bounds = bounds_of(block); rows.may_want(bounds, docs_of_block(block)))
      blocks[count++] = {rows.best_wanted(bounds, docs_of_block(block)), block};
  }
  std::sort(blocks.data(), blocks.data() + count);
  block_array<doc_id> docs;
  for (const doc_run& block : std::span{blocks.data(), count}) {
    const auto first = static_cast<doc_id>(block.index * block_size);
    if (!rows.may_want(bounds_of(block.index), docs_of_block(block.index)))
      return;
    rows.offer({docs.data(), kernels::list_bits(words_of(block.index), first, docs.data()).docs},
               nullptr);
  }
}

}  // namespace troupe
