#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/index/format/field_reader.hpp"
#include "engine/mapping/field_extras.hpp"
#include "engine/mapping/range_values.hpp"
#include "engine/search/planner.hpp"
#include "engine/search/set_matchers.hpp"
#include "engine/search/value_planner.hpp"

// A relation between ranges is a condition on a range's lower bound and another on its upper one.
// Each bound is a field with a column and an index, so this is an intersection of two plain ranges.
namespace troupe {
namespace {

/// A bound must be at least `limit`, or at most.
struct bound_condition {
  [[nodiscard]] bool holds_for(std::string_view bound) const noexcept {
    return is_least ? bound >= limit : bound <= limit;
  }

  std::string limit;
  bool is_least;
};

struct range_condition {
  [[nodiscard]] bool holds_for(std::string_view term) const noexcept {
    return lower.holds_for(term.substr(0, term.size() / 2)) &&
           upper.holds_for(term.substr(term.size() / 2));
  }

  bound_condition lower;
  bound_condition upper;
};

range_condition condition_of(const range_relation_query& node) {
  using relation = range_relation_query::relation;
  if (node.wanted == relation::intersects)
    return {{node.max, false}, {node.min, true}};
  const bool is_within = node.wanted == relation::within;
  return {{node.min, is_within}, {node.max, !is_within}};
}

matcher* plan_bound(segment_planner& in, const field_mapping& bounds,
                    const bound_condition& wanted) {
  const value_planner planner{*in.reader(bounds), in.doc_count(), 0, in.pool()};
  if (!has_keys(bounds.type))
    return planner.plan(wanted.is_least ? term_range_query{&bounds, wanted.limit, std::nullopt}
                                        : term_range_query{&bounds, "", wanted.limit + '\0'});
  using limits = std::numeric_limits<std::int64_t>;
  const std::int64_t key = key_of_bound(wanted.limit);
  const key_range keys =
      wanted.is_least ? key_range{key, limits::max()} : key_range{limits::min(), key};
  return planner.plan(number_query{&bounds, {keys}});
}

/// A document with several ranges may meet each condition with another of them, so its ranges are
/// read and checked one by one.
class several_ranges_matcher final : public matcher {
public:
  several_ranges_matcher(matcher& candidates, const field_reader& ranges, range_condition wanted,
                         float score)
      : matcher(traits_of(candidates), score),
        candidates_(candidates),
        ordinals_(ranges.values()),
        terms_(ranges.terms()),
        wanted_(std::move(wanted)) {}

  std::size_t next(doc_range& range, doc_id* docs) override {
    const std::size_t count = candidates_.next(range, docs);
    return static_cast<std::size_t>(
        std::remove_if(docs, docs + count, [this](doc_id doc) { return !confirms(doc); }) - docs);
  }

  std::size_t select(doc_batch docs, batch_place* places) override {
    const std::size_t count = candidates_.select(docs, places);
    const auto fails = [&](batch_place place) { return !confirms(docs[place]); };
    return static_cast<std::size_t>(std::remove_if(places, places + count, fails) - places);
  }

private:
  static matcher_traits traits_of(const matcher& candidates) noexcept {
    constexpr std::uint64_t nanoseconds_per_check = 100;
    const matcher_traits& found = candidates.traits();
    return {found.span, found.matches, found.work + found.matches * nanoseconds_per_check,
            matcher_traits::counting::as_costly};
  }

  bool confirms(doc_id candidate) {
    const column_values own = ordinals_[candidate];
    if (own.size() == 1)
      return true;
    for (std::size_t i = 0; i < own.size(); ++i)
      if (terms_.seek_ordinal(static_cast<std::uint32_t>(own[i])) &&
          wanted_.holds_for(terms_.term()))
        return true;
    return false;
  }

  matcher& candidates_;
  column ordinals_;
  term_cursor terms_;
  range_condition wanted_;
};

}  // namespace

matcher* plan_node(segment_planner& in, const range_relation_query& node, float boost) {
  const field_reader* ranges = in.reader(*node.field);
  if (ranges == nullptr)
    return nullptr;
  range_condition wanted = condition_of(node);
  matcher* lower = plan_bound(in, *node.field->extras->lower, wanted.lower);
  matcher* upper = plan_bound(in, *node.field->extras->upper, wanted.upper);
  if (lower == nullptr || upper == nullptr)
    return nullptr;
  matcher& both = *in.pool().make<intersection_matcher>(std::vector<matcher*>{lower, upper},
                                                        std::vector<matcher*>{});
  if (ranges->summary_of_values().value_count == ranges->docs_with_terms())
    return in.pool().make<forwarding_matcher>(both, boost);
  return in.pool().make<several_ranges_matcher>(both, *ranges, std::move(wanted), boost);
}

}  // namespace troupe
