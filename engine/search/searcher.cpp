#include "engine/search/searcher.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "engine/query/text/phrase_graph.hpp"
#include "engine/search/collection.hpp"
#include "engine/search/explanation.hpp"
#include "engine/search/limit_matchers.hpp"
#include "engine/search/score_failure.hpp"
#include "engine/search/search_plan.hpp"

namespace troupe {
namespace {

/// The longest walk through dictionaries, in microseconds, that a mere estimate may take.
constexpr std::uint64_t quick_preparation = 100;

void report_scored_terms(const query& wanted, term_lookup& terms, statistics& out) {
  const auto report = [&](const field_mapping* field, std::string_view term,
                          std::uint64_t borrowed = 0) {
    terms[*field].report(term, borrowed, out[field->name]);
  };
  if (const auto* term = std::get_if<term_query>(&wanted.node)) {
    report(term->field, term->term, term->doc_frequency);
  } else if (const auto* phrase = std::get_if<phrase_query>(&wanted.node)) {
    for (const phrase_term& each : phrase->terms)
      report(phrase->field, each.term);
  } else if (const auto* synonyms = std::get_if<synonym_query>(&wanted.node)) {
    for (const std::string& each : synonyms->terms)
      report(synonyms->field, each);
  } else if (const auto* combined = std::get_if<combined_query>(&wanted.node)) {
    for (const boosted_term& each : combined->terms)
      report(each.field, each.term);
  } else if (const auto* paths = std::get_if<phrase_graph_query>(&wanted.node)) {
    for (const phrase_graph::edge& each : paths->graph->edges)
      report(each.field, each.term);
  }
  for_each_clause(wanted, [&](const query& clause, clause_role role) {
    if (role == clause_role::scored)
      report_scored_terms(clause, terms, out);
  });
}

/// Lets expanding and planning be stopped too, while it lasts.
class paced_planning {
public:
  paced_planning(term_lookup& terms, pacer& pace) noexcept : terms_(terms) {
    terms_.set_pace(&pace);
  }
  paced_planning(const paced_planning&) = delete;
  paced_planning& operator=(const paced_planning&) = delete;
  ~paced_planning() { terms_.set_pace(nullptr); }

private:
  term_lookup& terms_;
};

std::size_t segment_of(const view& documents, const view::location& found) noexcept {
  return static_cast<std::size_t>(&found.in - documents.segments().data());
}

void visit_segment(matcher& source, std::size_t index, const doc_bitset* hidden, bool scored,
                   absl::FunctionRef<void(const match_batch&)> visit, pacer& pace) {
  block_array<doc_id> docs;
  block_array<float> scores{};
  block_array<batch_place> places;
  for (doc_range range = source.traits().span; !range.empty(); pace.step()) {
    std::size_t count = scored ? source.next_scored(range, 0, docs.data(), scores.data())
                               : source.next(range, docs.data());
    if (hidden != nullptr) {
      count = select_by_bit({docs.data(), count}, hidden->words().data(), false, places.data());
      keep_places(docs.data(), places.data(), count);
      keep_places(scores.data(), places.data(), scored ? count : 0);
    }
    if (count > 0)
      visit({index, {docs.data(), count}, scored ? scores.data() : nullptr});
  }
}

}  // namespace

searcher::searcher(const view& documents, query wanted, search_limits limits)
    : plan_(std::make_unique<plan>(documents, std::move(wanted), std::move(limits))) {}

searcher::searcher(searcher&&) noexcept = default;
searcher::~searcher() = default;

searcher searcher::related(query wanted) const {
  searcher other{plan_->documents(), std::move(wanted)};
  if (plan_->global())
    other.plan_->adopt(plan_->global());
  return other;
}

std::uint64_t searcher::preparation_cost() const {
  return plan_->preparation_cost();
}

bool searcher::can_match() const {
  if (preparation_cost() > quick_preparation)
    return true;
  const plan::matchers all = plan_->of_query();
  return std::any_of(all.begin(), all.end(), [](const matcher* each) { return each != nullptr; });
}

std::uint64_t searcher::estimated_cost(const ranking& order) const {
  constexpr std::uint64_t nanoseconds_per_hit = 200;
  constexpr std::uint64_t nanoseconds_per_sorted_match = 4;
  constexpr std::uint64_t nanoseconds_per_scored_match = 4;
  // What the dictionaries will yield is unknown, and may be every document.
  if (const std::uint64_t preparing = preparation_cost(); preparing > quick_preparation)
    return preparing + plan_->documents().doc_count() * nanoseconds_per_scored_match / 1000;
  // Bounds let most sorts skip nearly all matches, but they are no help with groups or scores.
  const bool reads_all = order.collapse != nullptr ||
                         (!order.sort.empty() && order.sort[0].by != sort_key::source::field);
  std::uint64_t nanoseconds = 0;
  std::uint64_t matches = 0;
  for (const matcher* each : plan_->of_filtered()) {
    nanoseconds += each != nullptr ? each->traits().work : 0;
    matches += each != nullptr ? each->traits().matches : 0;
  }
  if (!order.sort.empty() || order.collapse != nullptr)
    nanoseconds += matches * nanoseconds_per_sorted_match / (reads_all ? 1 : 32);
  if (plan_->limits().min_score)
    nanoseconds += matches * nanoseconds_per_scored_match;
  return (nanoseconds + std::min<std::uint64_t>(matches, order.size) * nanoseconds_per_hit) / 1000;
}

statistics searcher::local_statistics(statistics others) const {
  report_scored_terms(plan_->expanded(), plan_->terms(), others);
  return others;
}

void searcher::use_statistics(statistics global) {
  plan_->adopt(std::make_shared<const statistics>(std::move(global)));
}

ranked_hits searcher::rank(const ranking& order, absl::FunctionRef<bool()> should_stop) const {
  pacer pace{should_stop};
  const paced_planning paced{plan_->terms(), pace};
  matcher_pool pool;
  std::vector<matcher*> storage;
  plan::matchers sources;
  try {
    sources = plan_->limited(plan_->of_filtered(), storage, pool, pace);
  } catch (const search_stopped&) {
    ranked_hits none;
    none.stopped = true;
    return none;
  }
  plan_->examined = 0;
  std::vector<matcher*> watched;
  if (plan_->limits().is_profiled) {
    for (matcher* each : sources)
      watched.push_back(each != nullptr ? pool.make<watched_matcher>(*each, plan_->examined)
                                        : each);
    sources = watched;
  }
  ranked_hits found = collect(plan_->documents(), sources, order, pace);
  if (order.size == 0)
    plan_->examined = found.total;
  for (const ranked_hit hit : found.hits)
    raise_failure(*this, hit);
  return found;
}

bool searcher::terminated_early() const noexcept {
  return plan_->is_cut();
}

std::uint64_t searcher::documents_examined() const noexcept {
  return plan_->examined;
}

bool searcher::for_each_match(match_options options,
                              absl::FunctionRef<void(const match_batch&)> visit,
                              absl::FunctionRef<bool()> should_stop) const {
  pacer pace{should_stop};
  const paced_planning paced{plan_->terms(), pace};
  matcher_pool pool;
  std::vector<matcher*> storage;
  try {
    const plan::matchers sources = plan_->limited(
        options.post_filtered ? plan_->of_filtered() : plan_->of_query(), storage, pool, pace);
    for (std::size_t index = 0; index < sources.size(); ++index)
      if (sources[index] != nullptr)
        visit_segment(*sources[index], index, plan_->documents().segments()[index].hidden(),
                      options.scored, visit, pace);
  } catch (const search_stopped&) {
    return false;
  }
  return true;
}

std::optional<float> searcher::score_of(doc_id doc) const {
  const view::location found = plan_->documents().locate(doc);
  return score_one(matcher_for(segment_of(plan_->documents(), found)), found.doc);
}

std::vector<std::optional<float>> searcher::scores_of(std::span<const doc_id> docs) const {
  std::vector<std::size_t> order(docs.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [docs](std::size_t left, std::size_t right) { return docs[left] < docs[right]; });
  std::vector<std::optional<float>> found(docs.size());
  block_array<doc_id> batch;
  block_array<batch_place> places;
  block_array<float> scores;
  for (std::span rest{order}; !rest.empty();) {
    const view::location first = plan_->documents().locate(docs[rest[0]]);
    const doc_id base = docs[rest[0]] - first.doc;
    // A batch is of one segment, and holds no document twice.
    std::size_t size = 0;
    for (; size < std::min(block_size, rest.size()); ++size) {
      batch[size] = docs[rest[size]] - base;
      if (batch[size] >= first.in.data().doc_count() ||
          (size > 0 && batch[size] == batch[size - 1]))
        break;
    }
    if (matcher* source = matcher_for(segment_of(plan_->documents(), first))) {
      const std::size_t count = source->score({batch.data(), size}, places.data(), scores.data());
      for (std::size_t i = 0; i < count; ++i)
        found[rest[places[i]]] = scores[i];
    }
    rest = rest.subspan(size);
  }
  return found;
}

explanation searcher::explain(doc_id doc) const {
  const view& documents = plan_->documents();
  const view::location found = documents.locate(doc);
  matcher_pool pool;
  segment_planner in{documents, segment_of(documents, found), plan_->terms(), pool};
  return troupe::explain(in, plan_->expanded(), found.doc);
}

matcher* searcher::matcher_for(std::size_t segment) const {
  return plan_->of_query()[segment];
}

const query& searcher::expanded() const {
  return plan_->expanded();
}

}  // namespace troupe
