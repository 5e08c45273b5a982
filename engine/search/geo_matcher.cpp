#include <algorithm>
#include <span>

#include "engine/query/geo/geo_region.hpp"
#include "engine/search/planner.hpp"
#include "engine/search/value_matchers.hpp"

namespace troupe {
namespace {

using cover = geo_region::cover;

/// The documents with a point in a region, read from a column.
class point_matcher final : public matcher {
public:
  point_matcher(const column& points, const geo_region& region, float score)
      : matcher({{0, points.doc_count()},
                 points.doc_count(),
                 points.doc_count() * region.cost(),
                 matcher_traits::counting::as_costly},
                score),
        points_(points),
        region_(region) {}

  std::size_t next(doc_range& range, doc_id* docs) override {
    if (range.within(traits().span).empty()) {
      range.from = range.to;
      return 0;
    }
    const std::size_t block = range.from / block_size;
    const doc_range own =
        range.within(traits().span).within({0, static_cast<doc_id>((block + 1) * block_size)});
    range.from = own.to;
    const value_bounds bounds = points_.blocks()[block].bounds();
    if (bounds.empty() || region_.rough_cover_of(bounds.min, bounds.max) == cover::none)
      return 0;
    std::size_t count = 0;
    for (doc_id doc = own.from; doc < own.to; ++doc) {
      docs[count] = doc;
      count += matches(doc) ? 1 : 0;
    }
    return count;
  }

  std::size_t select(doc_batch docs, batch_place* places) override {
    std::size_t count = 0;
    for (std::size_t i = 0; i < docs.size(); ++i) {
      places[count] = static_cast<batch_place>(i);
      count += matches(docs[i]) ? 1 : 0;
    }
    return count;
  }

private:
  [[nodiscard]] bool matches(doc_id doc) const noexcept {
    const column_values own = points_[doc];
    for (std::size_t i = 0; i < own.size(); ++i)
      if (region_.contains(own[i]))
        return true;
    return false;
  }

  column points_;
  const geo_region& region_;
};

/// Halves the buckets until `judge` settles a run or it is one bucket, and visits the runs that may
/// have a match.
template <class Judge, class Visit>
void visit_covered(std::span<const number_bucket> buckets, const Judge& judge, const Visit& visit) {
  const cover covered = judge(buckets.front().min, buckets.back().max);
  if (covered == cover::none)
    return;
  if (covered == cover::all || buckets.size() == 1)
    return visit(buckets, covered);
  visit_covered(buckets.first(buckets.size() / 2), judge, visit);
  visit_covered(buckets.subspan(buckets.size() / 2), judge, visit);
}

}  // namespace

matcher* plan_node(segment_planner& in, const geo_query& node, float boost) {
  const field_reader* field = in.reader(*node.field);
  if (field == nullptr)
    return nullptr;
  const geo_region& region = *node.region;
  const auto roughly = [&region](std::int64_t min, std::int64_t max) {
    return region.rough_cover_of(min, max);
  };
  if (const value_bounds all = field->summary_of_values().bounds;
      roughly(all.min, all.max) == cover::none)
    return nullptr;
  auto* prober = in.pool().make<point_matcher>(field->values(), region, boost);
  if (!field->layout().number_index)
    return prober;

  std::uint64_t candidates = 0;
  visit_covered(
      field->buckets(), roughly, [&](std::span<const number_bucket> run, cover /*covered*/) {
        candidates += run.back().docs_before + run.back().doc_count - run.front().docs_before;
      });
  if (candidates == 0)
    return nullptr;
  auto lists = [field, &region](gathered_matcher::list_visitor visit) {
    visit_covered(
        field->buckets(),
        [&region](std::int64_t min, std::int64_t max) { return region.cover_of(min, max); },
        [&](std::span<const number_bucket> run, cover covered) {
          for (const number_bucket& bucket : run)
            visit(field->list(bucket), covered != cover::all);
        });
  };
  return in.pool().make<gathered_matcher>(std::move(lists), prober, candidates, in.doc_count(),
                                          boost, region.cost());
}

}  // namespace troupe
