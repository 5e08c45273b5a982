#include "engine/search/bool_matcher.hpp"

#include <algorithm>
#include <limits>

#include "engine/search/similarity.hpp"

namespace troupe {
namespace {

/// Each pass probes the clauses after its own, so with more than this, one walk in windows is
/// faster.
constexpr std::size_t most_passes = 24;

constexpr std::size_t no_clause = ~std::size_t{0};

/// Lucene rounds the required and the optional scores apart, and then adds them.
float combined(double required, double optional) noexcept {
  return static_cast<float>(required) + static_cast<float>(optional);
}

/// A sum of unrounded scores that is below this cannot round to `least`. It also allows for what is
/// lost when bounds that add up to `all_best`, which may be huge, are taken from each other.
double safely_below(float least, double all_best) noexcept {
  return least * (1 - 8.0 * std::numeric_limits<float>::epsilon()) - all_best * 1e-12;
}

double sum_of_best(const std::vector<matcher*>& clauses) noexcept {
  double sum = 0;
  for (const matcher* clause : clauses)
    sum += clause->best_score();
  return sum;
}

matcher_traits traits_of(const matcher& matches, const bool_clauses& clauses) noexcept {
  matcher_traits traits = matches.traits();
  if (traits.count == matcher_traits::counting::cheaper && clauses.optional_needed > 0)
    traits.count = matcher_traits::counting::far_cheaper;  // Passes score few of the matches.
  return traits;
}

}  // namespace

/// Candidates, with what they have scored so far. The sums are indexed by origin.
class bool_matcher::tally : public candidate_batch {
public:
  using candidate_batch::candidate_batch;

  void clear_sums() noexcept {
    std::fill_n(required.begin(), size, 0);
    std::fill_n(optional.begin(), size, 0);
    std::fill_n(optional_matches.begin(), size, 0);
  }

  /// Gives the candidates their first scores.
  void begin(const float* scores, bool are_optional) noexcept {
    clear_sums();
    std::copy_n(scores, size, are_optional ? optional.begin() : required.begin());
    if (are_optional)
      std::fill_n(optional_matches.begin(), size, 1);
  }

  void add(const step& next) {
    block_array<batch_place> places;
    block_array<float> scores;
    const std::size_t count = next.source->score(batch(), places.data(), scores.data());
    auto& sums = next.optional ? optional : required;
    for (std::size_t i = 0; i < count; ++i) {
      sums[origins[places[i]]] += scores[i];
      optional_matches[origins[places[i]]] += next.optional ? 1 : 0;
    }
    if (!next.dispensable)
      keep(places.data(), count);
  }

  template <class Wanted>
  void keep_if(Wanted wanted) noexcept {
    std::size_t kept = 0;
    for (std::size_t i = 0, end = size; i < end; ++i) {
      const batch_place origin = origins[i];
      docs[kept] = docs[i];
      origins[kept] = origin;
      kept += wanted(origin) ? 1 : 0;
    }
    size = kept;
  }

  void drop_below(double needed) noexcept {
    if (needed > 0)
      keep_if([this, needed](batch_place at) { return required[at] + optional[at] >= needed; });
  }

  std::array<double, block_size> required;
  std::array<double, block_size> optional;
  std::array<std::uint32_t, block_size> optional_matches;
};

bool_matcher::bool_matcher(matcher& matches, bool_clauses clauses)
    : forwarding_matcher(
          matches, traits_of(matches, clauses),
          finite_bound(combined(sum_of_best(clauses.required), sum_of_best(clauses.optional)))),
      clauses_(std::move(clauses.required)),
      required_count_(clauses_.size()),
      excluded_(std::move(clauses.excluded)),
      optional_needed_(clauses.optional_needed),
      optional_bounds_(clauses.optional.size() + 1),
      required_bound_(sum_of_best(clauses_)) {
  std::sort(clauses_.begin(), clauses_.end(), rarer);
  std::sort(clauses.optional.begin(), clauses.optional.end(),
            [](matcher* left, matcher* right) { return left->best_score() > right->best_score(); });
  clauses_.insert(clauses_.end(), clauses.optional.begin(), clauses.optional.end());
  for (std::size_t i = clauses.optional.size(); i-- > 0;)
    optional_bounds_[i] = optional_bounds_[i + 1] + clauses.optional[i]->best_score();
  steps_.reserve(clauses_.size());
}

void bool_matcher::plan_steps(std::size_t first_optional, std::size_t lead) {
  steps_.clear();
  const auto add = [&](std::size_t index, bool optional) {
    if (index != lead)
      steps_.push_back({clauses_[index], optional, optional, clauses_[index]->best_score()});
  };
  for (std::size_t index = 0; index < required_count_; ++index)
    add(index, false);
  for (std::size_t index = required_count_ + first_optional; index < clauses_.size(); ++index)
    add(index, true);
}

void bool_matcher::run_steps(tally& found, double enough, double to_come) {
  auto optional_to_come = static_cast<std::size_t>(std::ranges::count_if(steps_, &step::optional));
  for (const bool dispensable : {false, true}) {
    for (const step& next : steps_) {
      if (found.size == 0)
        return;
      if (next.dispensable == dispensable) {
        found.add(next);
        to_come -= next.bound;
        found.drop_below(enough - to_come);
        if (next.optional && --optional_to_come + 1 < optional_needed_)
          found.keep_if([&](batch_place at) {
            return found.optional_matches[at] + optional_to_come >= optional_needed_;
          });
      }
    }
  }
}

std::size_t bool_matcher::finish(tally& found, float least, std::size_t excluded_optional,
                                 doc_id* docs, float* scores) {
  const auto score_at = [&found](batch_place origin) {
    return combined(found.required[origin], found.optional[origin]);
  };
  found.keep_if([&](batch_place origin) {
    return score_at(origin) >= least && found.optional_matches[origin] >= optional_needed_;
  });
  for (matcher* earlier : std::span{clauses_}.subspan(required_count_, excluded_optional))
    found.drop_matches(*earlier);
  for (matcher* clause : excluded_)
    found.drop_matches(*clause);
  for (std::size_t i = 0; i < found.size; ++i) {
    docs[i] = found.docs[i];
    scores[i] = score_at(found.origins[i]);
  }
  return found.size;
}

std::size_t bool_matcher::score(doc_batch docs, batch_place* places, float* scores) {
  tally found{docs};
  found.clear_sums();
  plan_steps(0, no_clause);
  run_steps(found, -std::numeric_limits<double>::infinity(), best_score());
  block_array<doc_id> kept;
  const std::size_t count = finish(found, 0, 0, kept.data(), scores);
  std::copy_n(found.origins.begin(), count, places);
  return count;
}

std::size_t bool_matcher::next_in_pass(pass current, doc_range& range, float least, doc_id* docs,
                                       float* scores) {
  matcher& lead = *clauses_[current.lead];
  const bool lead_is_optional = current.lead >= required_count_;
  const double all_best = required_bound_ + optional_bounds_[current.excluded];
  const double enough = safely_below(least, all_best);
  doc_range stretch = lead.promising(range.within(traits().span),
                                     static_cast<float>(enough - (all_best - lead.best_score())));
  if (stretch.empty() || combined(required_bound_, optional_bounds_[current.excluded]) < least) {
    range.from = range.to;
    return 0;
  }

  plan_steps(current.excluded, current.lead);
  const float lead_bound = least > 0 ? lead.best_score_in(stretch) : lead.best_score();
  std::array<double, 2> bounds{};  // Of the required and of the optional clauses.
  bounds[lead_is_optional ? 1 : 0] = lead_bound;
  for (step& each : steps_) {
    each.bound = least > 0 ? each.source->best_score_in(stretch) : each.bound;
    bounds[each.optional ? 1 : 0] += each.bound;
  }
  if (combined(bounds[0], bounds[1]) < least) {
    range.from = stretch.to;
    return 0;
  }
  double to_come = bounds[0] + bounds[1];
  bool any_needed = false;
  for (step& each : steps_) {
    each.dispensable = each.optional && to_come - each.bound >= enough;
    any_needed = any_needed || !each.dispensable;
  }

  // Scoring the lead first pays if that rules documents out, or if nothing else will.
  const double lead_needs = enough - (to_come - lead_bound);
  const bool lead_first = !any_needed || lead_needs > lead_bound / 2 ||
                          lead.traits().count != matcher_traits::counting::far_cheaper;
  tally found;
  if (lead_first) {
    found.size =
        lead.next_scored(stretch, static_cast<float>(lead_needs), found.docs.data(), scores);
    found.begin(scores, lead_is_optional);
    to_come -= lead_bound;
  } else {
    found.size = lead.next(stretch, found.docs.data());
    found.clear_sums();
    steps_.push_back({&lead, lead_is_optional, false, lead_bound});
  }
  range.from = stretch.from;
  run_steps(found, enough, to_come);
  return finish(found, least, current.excluded, docs, scores);
}

std::size_t bool_matcher::next_in_window(doc_range& range, float least, doc_id* docs,
                                         float* scores) {
  // A hit must match one of the first `essential` clauses: the others are too few or too weak.
  const double enough = safely_below(least, required_bound_ + optional_bounds_[0]);
  std::size_t essential = possible_leads();
  while (essential > 0 && required_bound_ + optional_bounds_[essential - 1] < enough)
    --essential;
  doc_range rest = range.within(traits().span);
  if (rest.empty() || essential == 0 || best_score() < least) {
    range.from = range.to;
    return 0;
  }
  if (!window_)
    window_ = std::make_unique<score_window>();
  essential = std::max(essential, window_->clauses_summed_for(rest.from));

  tally found;
  found.size =
      window_->next(std::span{clauses_}.subspan(required_count_, essential), rest,
                    found.docs.data(), found.optional.data(), found.optional_matches.data());
  range.from = rest.from;
  std::fill_n(found.required.begin(), found.size, 0);
  const double to_come = required_bound_ + optional_bounds_[essential];
  found.drop_below(enough - to_come);
  if (found.size == 0)
    return 0;
  plan_steps(essential, no_clause);
  run_steps(found, enough, to_come);
  return finish(found, least, 0, docs, scores);
}

std::size_t bool_matcher::possible_leads() const noexcept {
  return clauses_.size() - required_count_ + 1 - std::max(optional_needed_, 1U);
}

bool bool_matcher::leads_by_window() const noexcept {
  return required_count_ == 0 ||
         (optional_needed_ > 0 && traits().matches < clauses_[0]->traits().matches);
}

std::size_t bool_matcher::next_scored(doc_range& range, float least, doc_id* docs, float* scores) {
  return leads_by_window() ? next_in_window(range, least, docs, scores)
                           : next_in_pass({0, 0}, range, least, docs, scores);
}

float bool_matcher::best_score_in(doc_range range) {
  std::array<double, 2> bounds{};
  for (std::size_t index = 0; index < clauses_.size(); ++index)
    bounds[index < required_count_ ? 0 : 1] += clauses_[index]->best_score_in(range);
  return finite_bound(combined(bounds[0], bounds[1]));
}

void bool_matcher::run_pass(pass current, doc_range range, hit_sink& sink, pacer& pace) {
  block_array<doc_id> docs;
  block_array<float> scores;
  for (; !range.empty(); pace.step()) {
    const float least = sink.threshold(range.from);
    if (const auto count = next_in_pass(current, range, least, docs.data(), scores.data()))
      sink.offer({docs.data(), count}, scores.data());
  }
}

void bool_matcher::rank(doc_range range, hit_sink& sink, pacer& pace) {
  const std::size_t optional_count = clauses_.size() - required_count_;
  if (possible_leads() > most_passes)
    return matcher::rank(range, sink, pace);
  for (std::size_t done = 0; optional_count - done >= optional_needed_; ++done) {
    const std::size_t lead = required_count_ + done;
    if (required_count_ > 0 && (done == optional_count || !rarer(clauses_[lead], clauses_[0])))
      return run_pass({0, done}, range, sink, pace);
    run_pass({lead, done}, range, sink, pace);
  }
}

}  // namespace troupe
