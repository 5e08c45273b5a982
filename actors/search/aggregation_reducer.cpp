#include "actors/search/aggregation_reducer.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "engine/phases/aggregation_memory.hpp"

namespace troupe {
namespace {

/// Merging more than this would hold up the other searches of the loop.
constexpr std::size_t max_inline_merge_bytes = 64 << 10;

aggregate::merge_options merge_options_of(const search_plan& plan) {
  const schema::Search::Reader search = *plan.search.source();
  return {.now = search.getNow(),
          .shard_count = std::max(static_cast<std::uint32_t>(plan.scope->shards.size()), 1U),
          .max_buckets = search.getMaxBuckets(),
          .total_as_integer = search.getTotalAsInteger()};
}

}  // namespace

struct aggregation_reducer::merging {
  explicit merging(const search_plan& plan)
      : search(plan.search),
        merger(*search.request().aggregations, aggregation_memory(), merge_options_of(plan)) {}

  progress merge(std::span<const waiting_answer> answers, bool ends_round) {
    for (const waiting_answer& each : answers) {
      if (is_refining)
        merger.add_refined(each.slot, *each.answer);
      else
        merger.add(each.slot, *each.answer);
    }
    if (!ends_round)
      return {};
    is_refining = true;
    progress made{.questions = merger.next_round()};
    if (made.questions.empty())
      made.json = merger.finish(search.request().mode.typed_keys);
    return made;
  }

  parsed_search search;
  aggregate::aggregation_merger merger;
  bool is_refining = false;
};

aggregation_reducer::aggregation_reducer(coordinator_actor::pointer self, const node_context& node,
                                         const search_plan& plan, shard_asker::stepper step)
    : self_(self),
      node_(node),
      step_(std::move(step)),
      batch_size_(plan.options.batched_reduce_size),
      merging_(std::make_shared<merging>(plan)) {}

void aggregation_reducer::add(std::uint32_t slot, message<schema::Aggregations> answer) {
  // As in Elasticsearch, what has been merged takes one place in a batch.
  if (!is_in_job_ && waiting_.size() + (reduce_phases_ > 1 ? 1 : 0) >= batch_size_) {
    ++reduce_phases_;
    reduce();
  }
  const std::size_t bytes = byte_size(*answer);
  waiting_.push_back({slot, std::move(answer)});
  waiting_bytes_ += bytes;
  total_bytes_ += bytes;
  if (!is_in_job_ && waiting_bytes_ > max_inline_merge_bytes)
    reduce();
}

void aggregation_reducer::settle(std::function<void(progress)> next) {
  on_settled_ = std::move(next);
  if (!is_in_job_)
    reduce();
}

void aggregation_reducer::abandon() noexcept {
  merging_.reset();
  waiting_.clear();
}

void aggregation_reducer::reduce() {
  const bool ends_round = on_settled_ != nullptr;
  const std::size_t bytes = ends_round ? total_bytes_ : waiting_bytes_;
  waiting_bytes_ = 0;
  auto work = [state = merging_, answers = std::exchange(waiting_, {}), ends_round] {
    return state->merge(answers, ends_round);
  };
  if (bytes <= max_inline_merge_bytes)
    return after_reduce(ends_round, work());
  is_in_job_ = true;
  run_job(self_, node_.jobs, job_kind::search, std::move(work),
          [this, ends_round](outcome<progress> made) {
            is_in_job_ = false;
            if (merging_)
              step_([&] { after_reduce(ends_round, std::move(made.value())); });
          });
}

void aggregation_reducer::after_reduce(bool has_settled, progress made) {
  if (has_settled)
    std::exchange(on_settled_, nullptr)(std::move(made));
  else if (on_settled_ || waiting_bytes_ > max_inline_merge_bytes)
    reduce();
}

}  // namespace troupe
