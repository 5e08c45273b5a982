#include "engine/search/value_planner.hpp"

#include <algorithm>

#include "engine/index/format/term_filter.hpp"
#include "engine/search/set_matchers.hpp"
#include "engine/search/term_matcher.hpp"

namespace troupe {
namespace {

/// Gathering one document from a list costs about as much as scanning this many in a column.
constexpr std::uint64_t scanned_per_gathered = 16;

/// Up to this many lists are read side by side, only as far as the search needs.
constexpr std::size_t most_united_lists = 8;

}  // namespace

struct value_planner::lists {
  gathered_matcher::list_source source;
  /// An estimate.
  std::uint64_t matches;
};

matcher* value_planner::cheaper_of(key_set wanted, lists matching) const {
  switch (wanted.overlap_with(field_.summary_of_values().bounds)) {
    case key_set::overlap::none:
      return nullptr;
    case key_set::overlap::all:
      return pool_.make<all_matcher>(doc_count_, score_);
    case key_set::overlap::some:
      break;
  }
  auto* scan =
      pool_.make<column_matcher>(field_.values(), std::move(wanted), matching.matches, score_);
  if (scan->traits().span.empty())
    return nullptr;
  if (!matching.source || matching.matches * scanned_per_gathered >= scan->unsettled())
    return scan;
  return pool_.make<gathered_matcher>(std::move(matching.source), scan, matching.matches,
                                      doc_count_, score_);
}

matcher* value_planner::plan_ordinals(std::vector<key_range> ordinals, lists matching) const {
  if (field_.layout().column == column_kind::ordinals)
    return cheaper_of(key_set{std::move(ordinals)}, std::move(matching));
  return pool_.make<gathered_matcher>(std::move(matching.source), nullptr, matching.matches,
                                      doc_count_, score_);
}

matcher* value_planner::plan(const term_set_query& wanted) const {
  if (field_.docs_with_terms() == 0)
    return nullptr;
  std::vector<postings_place> found;
  std::vector<key_range> ordinals;
  std::uint64_t matches = 0;
  term_cursor terms = field_.terms();
  for (const std::string& term : wanted.terms) {
    if (field_.may_hold(term_hash(term)) && terms.find(term)) {
      found.push_back(terms.list());
      ordinals.push_back({terms.ordinal(), terms.ordinal()});
      matches += terms.list().doc_count;
    }
  }
  if (found.size() <= 1)
    return found.empty() ? nullptr : pool_.make<list_matcher>(field_.list(found[0]), score_);
  if (found.size() <= most_united_lists && matches > block_size) {
    std::vector<matcher*> clauses;
    clauses.reserve(found.size());
    for (const postings_place& place : found)
      clauses.push_back(pool_.make<list_matcher>(field_.list(place), 0));
    return pool_.make<forwarding_matcher>(*pool_.make<union_matcher>(std::move(clauses)), score_);
  }
  auto source = [&field = field_, places = std::move(found)](gathered_matcher::list_visitor visit) {
    for (const postings_place& place : places)
      visit(field.list(place), false);
  };
  return plan_ordinals(std::move(ordinals), {std::move(source), matches});
}

matcher* value_planner::plan(const term_range_query& wanted) const {
  if (field_.docs_with_terms() == 0)
    return nullptr;
  term_cursor terms = field_.terms();
  const auto ordinal_from = [&terms](std::string_view term) {
    terms.seek(term);
    return terms.ordinal();
  };
  const std::uint32_t first = ordinal_from(wanted.from);
  const std::uint32_t end = wanted.below ? ordinal_from(*wanted.below) : terms.term_count();
  if (first >= end)
    return nullptr;
  auto source = [&field = field_, first, end](gathered_matcher::list_visitor visit) {
    term_cursor walk = field.terms();
    for (walk.seek_ordinal(first); walk.ordinal() < end; walk.next())
      visit(field.list(walk.list()), false);
  };
  // Counting the matches would take as long as finding them.
  const std::uint64_t per_term = field_.token_count() / terms.term_count() + 1;
  return plan_ordinals({{first, end - 1}}, {std::move(source), (end - first) * per_term});
}

matcher* value_planner::plan(const number_query& wanted) const {
  key_set keys{wanted.ranges};
  if (!field_.layout().number_index)
    return cheaper_of(std::move(keys), {nullptr, doc_count_});

  // Ranges that share a bucket, or take neighbouring ones, make one run of buckets.
  const std::span<const number_bucket> buckets = field_.buckets();
  std::vector<key_range> touched;
  for (const key_range range : keys.ranges()) {
    const auto first = std::partition_point(
        buckets.begin(), buckets.end(), [range](const auto& each) { return each.max < range.min; });
    const auto end = std::partition_point(
        first, buckets.end(), [range](const auto& each) { return each.min <= range.max; });
    touched.push_back({first - buckets.begin(), end - buckets.begin() - 1});
  }
  key_set runs{std::move(touched)};
  if (runs.ranges().empty())
    return nullptr;
  const auto bucket_at = [buckets](std::int64_t index) -> const number_bucket& {
    return buckets[static_cast<std::size_t>(index)];
  };
  const auto is_inside = [](const key_set& set, const number_bucket& bucket) {
    return set.overlap_with({bucket.min, bucket.max, true}) == key_set::overlap::all;
  };
  if (const key_range run = runs.ranges().front();
      runs.ranges().size() == 1 && run.min == run.max && is_inside(keys, bucket_at(run.min)))
    return pool_.make<list_matcher>(field_.list(bucket_at(run.min)), score_);

  std::uint64_t matches = 0;
  for (const key_range run : runs.ranges())
    matches += bucket_at(run.max).docs_before + bucket_at(run.max).doc_count -
               bucket_at(run.min).docs_before;
  auto source = [&field = field_, keys, runs = std::move(runs), bucket_at,
                 is_inside](gathered_matcher::list_visitor visit) {
    for (const key_range run : runs.ranges())
      for (std::int64_t index = run.min; index <= run.max; ++index)
        visit(field.list(bucket_at(index)), !is_inside(keys, bucket_at(index)));
  };
  return cheaper_of(std::move(keys), {std::move(source), matches});
}

matcher* value_planner::plan(const exists_query& /*wanted*/) const {
  if (const std::optional<postings> present = field_.present())
    return pool_.make<list_matcher>(*present, score_);
  return pool_.make<all_matcher>(doc_count_, score_);
}

}  // namespace troupe
