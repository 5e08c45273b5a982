#include "engine/search/searcher.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

#include "engine/search/collection.hpp"
#include "engine/search/planner.hpp"
#include "engine/search/rewrite.hpp"
#include "engine/search/sort_reader.hpp"

namespace troupe {
namespace {

void report_scored_terms(const query& wanted, term_lookup& terms, statistics& out) {
  if (const auto* term = std::get_if<term_query>(&wanted.node)) {
    terms[*term->field].report(term->term, out[term->field->name]);
  } else if (const auto* phrase = std::get_if<phrase_query>(&wanted.node)) {
    for (const phrase_term& each : phrase->terms)
      terms[*phrase->field].report(each.term, out[phrase->field->name]);
  } else if (const auto* clauses = std::get_if<bool_query>(&wanted.node)) {
    for (const auto* scored : {&clauses->must, &clauses->should})
      for (const query& clause : *scored)
        report_scored_terms(clause, terms, out);
  }
}

}  // namespace

class searcher::plan {
public:
  plan(const view& searched, query original)
      : documents(searched), wanted(rewrite(std::move(original))), terms(searched) {}

  /// One for each segment, made on first use because they depend on the statistics.
  const std::vector<matcher*>& matchers() {
    made.reserve(documents.segments().size());
    while (made.size() < documents.segments().size())
      made.push_back(segment_planner{documents, made.size(), terms, pool}.plan(wanted));
    return made;
  }

  const view& documents;
  query wanted;
  term_lookup terms;
  matcher_pool pool;
  std::vector<matcher*> made;
};

searcher::searcher(const view& documents, query wanted, search_limits /*limits*/)
    : plan_(std::make_unique<plan>(documents, std::move(wanted))) {}

searcher::searcher(searcher&&) noexcept = default;
searcher::~searcher() = default;

bool searcher::can_match() const {
  const std::vector<matcher*>& matchers = plan_->matchers();
  return std::any_of(matchers.begin(), matchers.end(),
                     [](const matcher* each) { return each != nullptr; });
}

std::uint64_t searcher::estimated_cost(const ranking& order) const {
  constexpr std::uint64_t nanoseconds_per_hit = 200;
  constexpr std::uint64_t nanoseconds_per_sorted_match = 4;
  // Bounds let most sorts skip nearly all matches, but they are no help with groups or scores.
  const bool reads_all = order.collapse != nullptr ||
                         (!order.sort.empty() && order.sort[0].by != sort_key::source::field);
  std::uint64_t nanoseconds = 0;
  std::uint64_t matches = 0;
  for (const matcher* each : plan_->matchers()) {
    nanoseconds += each != nullptr ? each->traits().work : 0;
    matches += each != nullptr ? each->traits().matches : 0;
  }
  if (!order.sort.empty() || order.collapse != nullptr)
    nanoseconds += matches * nanoseconds_per_sorted_match / (reads_all ? 1 : 32);
  return (nanoseconds + std::min<std::uint64_t>(matches, order.size) * nanoseconds_per_hit) / 1000;
}

statistics searcher::local_statistics(statistics others) const {
  statistics found = std::move(others);
  report_scored_terms(plan_->wanted, plan_->terms, found);
  return found;
}

void searcher::use_statistics(statistics global) {
  plan_->made.clear();
  plan_->pool = {};
  std::ignore = local_statistics();  // Only terms that were looked up can adopt theirs.
  plan_->terms.adopt(global);
}

ranked_hits searcher::rank(const ranking& order, absl::FunctionRef<bool()> should_stop) const {
  pacer pace{should_stop};
  return collect(plan_->documents, plan_->matchers(), order, pace);
}

std::optional<sort_value> best_possible(const view& documents, const sort_key& key) {
  std::optional<sort_value> best;
  for (const live_segment& each : documents.segments()) {
    const sort_reader reader{key, each.data(), 0};
    sort_value own = reader.value_of(reader.bounds().best);
    if (!best || compare(own, *best, key) < 0)
      best = std::move(own);
  }
  return best;
}

}  // namespace troupe
