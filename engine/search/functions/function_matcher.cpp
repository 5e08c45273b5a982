#include "engine/search/functions/function_matcher.hpp"

#include <algorithm>
#include <limits>
#include <queue>
#include <utility>

#include "engine/mapping/number_key.hpp"
#include "engine/search/bucket_walk.hpp"

namespace troupe {
namespace {

constexpr std::uint64_t nanoseconds_per_function = 12;

/// Bounding a run costs about as much as scoring this many matches.
constexpr std::uint64_t matches_per_bound = 16;

matcher_traits traits_of(const matcher& query, const score_factor& factor) noexcept {
  matcher_traits traits = query.traits();
  traits.work += traits.matches * factor.function_count() * nanoseconds_per_function;
  return traits;
}

doc_id run_size_for(const matcher_traits& query, const score_factor& factor) noexcept {
  if (factor.reads_fields())
    for (const doc_id size : {doc_id{block_size}, zone_size})
      if (query.matches * size >= query.span.size() * matches_per_bound)
        return size;
  return no_doc;
}

/// The part of `range` that lies in the same run of `size` documents as its first.
doc_range first_run(doc_range range, doc_id size) noexcept {
  return {range.from, std::min(range.to, (range.from / size + 1) * size)};
}

struct bounded_run {
  /// The more promising is greater, and of two alike the earlier.
  bool operator<(const bounded_run& other) const noexcept {
    return best != other.best ? best < other.best : docs.from > other.docs.from;
  }

  float best;
  double factor;
  doc_range docs;
  doc_id size;
};

}  // namespace

/// Lets the query rank in its own way where the factor is at most some bound.
class function_matcher::query_sink final : public hit_sink {
public:
  query_sink(function_matcher& owner, hit_sink& sink, double factor) noexcept
      : owner_(owner), sink_(sink), factor_(factor) {}

  [[nodiscard]] float threshold(doc_id from) const noexcept override {
    return owner_.query_score_for(sink_.threshold(from), factor_);
  }

  void offer(doc_batch docs, const float* scores) override {
    block_array<float> changed;
    std::copy_n(scores, docs.size(), changed.begin());
    owner_.factor_.apply(docs, changed.data());
    sink_.offer(docs, changed.data());
  }

private:
  function_matcher& owner_;
  hit_sink& sink_;
  double factor_;
};

function_matcher::function_matcher(matcher& query, score_factor factor, bool is_flat)
    : forwarding_matcher(query, traits_of(query, factor),
                         factor.best_score(query.best_score(), factor.best())),
      query_(query),
      factor_(std::move(factor)),
      best_factor_(factor_.best()),
      is_flat_(is_flat),
      run_size_(run_size_for(query.traits(), factor_)) {}

std::size_t function_matcher::score(doc_batch docs, batch_place* places, float* scores) {
  const std::size_t count = query_.score(docs, places, scores);
  block_array<doc_id> matches;
  for (std::size_t i = 0; i < count; ++i)
    matches[i] = docs[places[i]];
  factor_.apply({matches.data(), count}, scores);
  return count;
}

float function_matcher::query_score_for(float least, double factor) const noexcept {
  return factor_.best_score(query_.best_score(), factor) < least
             ? std::numeric_limits<float>::infinity()
             : factor_.query_score_for(least, factor);
}

std::size_t function_matcher::next_scored(doc_range& range, float least, doc_id* docs,
                                          float* scores) {
  doc_range stretch = promising(range, least);
  if (stretch.empty()) {
    range.from = range.to;
    return 0;
  }
  const float needed = least > 0 ? query_score_for(least, factor_.best_in(stretch)) : 0;
  const std::size_t count = query_.next_scored(stretch, needed, docs, scores);
  range.from = stretch.from;
  factor_.apply({docs, count}, scores);
  return count;
}

float function_matcher::best_score_in(doc_range range) {
  range = range.within(traits().span);
  if (range.empty())
    return 0;
  return std::min(best_score(),
                  factor_.best_score(query_.best_score_in(range), factor_.best_in(range)));
}

bool function_matcher::may_reach(doc_range run, float least) const noexcept {
  return factor_.best_score(query_.best_score(), factor_.best_in(run)) >= least;
}

doc_range function_matcher::promising(doc_range range, float least) {
  range = matcher::promising(range, least);
  if (least <= 0 || run_size_ == no_doc)
    return range;
  while (!range.empty()) {
    doc_range zone = first_run(range, zone_size);
    range.from = zone.to;
    if (!may_reach(zone, least))
      continue;
    if (run_size_ == zone_size)
      return zone;
    for (; !zone.empty(); zone.from = first_run(zone, block_size).to)
      if (may_reach(first_run(zone, block_size), least))
        return first_run(zone, block_size);
  }
  return {};
}

void function_matcher::rank(doc_range range, hit_sink& sink, pacer& pace) {
  range = range.within(traits().span);
  if (range.empty() || best_score() < sink.threshold(range.from))
    return;
  if (run_size_ == no_doc) {
    query_sink changing{*this, sink, best_factor_};
    return query_.rank(range, changing, pace);
  }
  const field_reader* field = factor_.only_field();
  if (is_flat_ && field != nullptr && pays_to_walk_buckets(*field, query_))
    rank_by_buckets(*field, range, sink, pace);
  else
    rank_best_runs_first(range, sink, pace);
}

void function_matcher::rank_best_runs_first(doc_range range, hit_sink& sink, pacer& pace) {
  std::priority_queue<bounded_run> runs;
  const auto split = [&](doc_range whole, doc_id size) {
    for (; !whole.empty(); whole.from = first_run(whole, size).to) {
      const doc_range docs = first_run(whole, size);
      const double factor = factor_.best_in(docs);
      const float best = factor_.best_score(query_.best_score_in(docs), factor);
      if (!(best < sink.threshold(docs.from)))
        runs.push({best, factor, docs, size});
    }
  };
  for (split(range, zone_size); !runs.empty(); pace.step()) {
    const bounded_run run = runs.top();
    runs.pop();
    if (run.best < sink.threshold(range.from))
      return;
    if (run.best < sink.threshold(run.docs.from))
      continue;
    if (run.size > run_size_) {
      split(run.docs, run_size_);
    } else {
      query_sink changing{*this, sink, run.factor};
      query_.rank(run.docs, changing, pace);
    }
  }
}

void function_matcher::rank_by_buckets(const field_reader& field, doc_range range, hit_sink& sink,
                                       pacer& pace) {
  const auto best_rank = [this](const value_bounds& bounds) {
    return -float_key(factor_.best_score(query_.best_score(), factor_.best_for(bounds)));
  };
  const auto is_wanted = [&](std::int64_t rank) {
    return float_of_key(-rank) >= sink.threshold(range.from);
  };
  const auto visit = [&](doc_batch docs) {
    candidate_batch found{{std::lower_bound(docs.begin(), docs.end(), range.from),
                           std::lower_bound(docs.begin(), docs.end(), range.to)}};
    block_array<batch_place> places;
    block_array<float> scores;
    if (found.size > 0)
      found.keep(places.data(), score(found.batch(), places.data(), scores.data()));
    if (found.size > 0)
      sink.offer(found.batch(), scores.data());
  };
  walk_buckets(field, {best_rank, is_wanted, visit}, pace);
}

}  // namespace troupe
