#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <caf/actor_system.hpp>
#include <caf/send.hpp>
#include <caf/stateful_actor.hpp>
#include <limits>

#include "actors/runtime/actor.hpp"
#include "actors/search/aggregation_reducer.hpp"
#include "actors/search/expansion.hpp"
#include "actors/search/paging/hold_opening.hpp"
#include "actors/search/phase_choices.hpp"
#include "actors/search/retries.hpp"
#include "actors/search/search_timeline.hpp"
#include "actors/search/shard_asker.hpp"
#include "actors/search/shard_table.hpp"
#include "actors/search/spawn.hpp"
#include "engine/phases/answer_pool.hpp"
#include "engine/phases/search_request.hpp"
#include "engine/phases/shard_statistics.hpp"

// An attempt at a search is some rounds of requests to its shards, and then the work of two
// helpers:
//
//   can_match? ─► statistics? ─► groups? ─► query ─► refine* ─► fetch collector ─► expansion?
namespace troupe {
namespace {

class coordinator {
public:
  coordinator(coordinator_actor::pointer self, const node_context& node, search_plan plan,
              reply<search_outcome> client)
      : self_(self),
        node_(node),
        plan_(std::move(plan)),
        client_(std::move(client)),
        shards_(*plan_.scope, node.random()),
        hold_(plan_, shards_, node),
        timeline_(plan_, node),
        asker_(self, node, plan_, shards_, timeline_, [this](auto handle) { step(handle); }),
        answers_(plan_.search.request(), hits_wanted(plan_), plan_.options.batched_reduce_size) {}
  coordinator(const coordinator&) = delete;
  coordinator& operator=(const coordinator&) = delete;

  ~coordinator() { caf::anon_send(helper_, cancel_search{}); }

  void start() {
    if (!plan_.began)
      plan_.began = node_.now();
    step([this] {
      if (should_pool_statistics(plan_))
        begin_statistics();
      else if (should_pre_filter(plan_))
        begin_can_match();
      else
        begin_groups();
    });
  }

  void on_deferred(std::uint32_t slot) {
    step([&] {
      if (shards_.state(slot) == shard_state::asked)
        shards_.mark(slot, shard_state::deferred);
    });
  }

  void conclude(search_outcome outcome) {
    round_ = nullptr;
    client_.deliver(std::move(outcome));
    self_->quit();
  }

private:
  struct round {
    std::string_view name;
    void (coordinator::*ask)(std::uint32_t slot);
    void (coordinator::*end)();
  };

  // Can-match: find the shards that need no query, and which of the others to query first.

  void begin_can_match() {
    static constexpr round can_match{"can_match", &coordinator::ask_can_match,
                                     &coordinator::end_can_match};
    promises_.resize(plan_.scope->shards.size());
    begin(can_match, shards_.slots_in(shard_state::ready),
          {.in_flight = std::numeric_limits<std::size_t>::max()});
  }

  void ask_can_match(std::uint32_t slot) {
    asker_.ask(
        slot, asker_.request_to<schema::CanMatchRequest>(slot),
        [this, slot](const wire<schema::CanMatchResult>& answer) {
          promises_[slot] = answers_.promise_of(*answer);
          // Elasticsearch does not call a shard skipped just because it is empty.
          if (!answer->getCanMatch() && !matches_everything(plan_.search.request()))
            shards_.mark(slot, shard_state::skipped);
        },
        [this, slot](const error&) { shards_.mark(slot, shard_state::ready); });  // It may match.
  }

  void end_can_match() {
    const std::vector<std::uint32_t> skipped = shards_.slots_in(shard_state::skipped);
    if (!skipped.empty() && shards_.slots_in(shard_state::ready).empty())
      shards_.mark(skipped[0], shard_state::ready);  // As in Elasticsearch, one shard always runs.
    begin_groups();
  }

  // Statistics: pool them, so that a document scores the same on any shard.

  void begin_statistics() {
    static constexpr round pooling{"dfs", &coordinator::ask_statistics,
                                   &coordinator::end_statistics};
    begin(pooling, shards_.slots_in(shard_state::ready),
          {.in_flight = plan_.options.max_concurrent_shard_requests});
  }

  void ask_statistics(std::uint32_t slot) {
    asker_.ask(
        slot, asker_.request_to<schema::StatisticsRequest>(slot),
        [this](const wire<schema::Statistics>& answer) { add_statistics(pooled_, *answer); });
  }

  void end_statistics() {
    if (!survives("dfs"))
      return;
    plan_.statistics = to_message(pooled_);
    begin_groups();
  }

  // Groups: learn how many a collapse has, or which were on earlier pages.

  void begin_groups() {
    static constexpr round survey{"groups", &coordinator::ask_groups, &coordinator::begin_query};
    if (!should_survey_groups(plan_))
      return begin_query();
    begin(survey, shards_.slots_in(shard_state::ready),
          {.in_flight = plan_.options.max_concurrent_shard_requests});
  }

  void ask_groups(std::uint32_t slot) {
    asker_.ask(slot, asker_.ranking_request_to<schema::GroupsRequest>(slot),
               [this](const wire<schema::GroupsResult>& answer) { answers_.add(*answer); });
  }

  // Query: merge each shard's best hits. What has been merged spares later shards some work.

  void begin_query() {
    static constexpr round query{"query", &coordinator::ask_query, &coordinator::end_query};
    std::vector<std::uint32_t> slots = shards_.slots_in(shard_state::ready);
    if (!promises_.empty())
      std::ranges::stable_sort(slots, {}, [this](std::uint32_t slot) { return promises_[slot]; });
    // As in Elasticsearch, the reply to a search of no shard has no aggregations.
    if (plan_.search.request().aggregations && !plan_.group && !slots.empty())
      aggregations_.emplace(self_, node_, plan_, [this](auto handle) { step(handle); });
    has_one_shard_ = slots.size() == 1;
    begin(query, slots,
          {.in_flight = plan_.options.max_concurrent_shard_requests,
           .local_cores = node_.jobs.parallelism()});
  }

  void ask_query(std::uint32_t slot) {
    if (!promises_.empty() && !answers_.needs(promises_[slot])) {
      shards_.pin(slot).release();
      return shards_.mark(slot, shard_state::ready);
    }
    auto request = asker_.ranking_request_to<schema::QueryRequest>(slot);
    answers_.advise(*request);
    request->setAlsoFetch(has_one_shard_);
    request->setOthersWaiting(plan_.in_batch || shards_.has_others_unanswered());
    asker_.ask(slot, std::move(request),
               [this, slot](const wire<schema::QueryResult>& answer) { take_hits(slot, answer); });
  }

  void take_hits(std::uint32_t slot, const wire<schema::QueryResult>& answer) {
    if (answer->getTimedOut() && !asker_.accept_timeout(slot))
      return;
    answers_.add(slot, *answer);
    if (aggregations_)
      aggregations_->add(slot, {answer.owner(), answer->getAggregations()});
    timeline_.note_query(slot, *answer);
    if (answer->hasFetched())
      fetched_early_.emplace(answer.owner(), answer->getFetched());
  }

  void end_query() {
    if (survives("query"))
      aggregations_ ? reduce_aggregations() : choose_page();
  }

  // Refine: ask shards for what the aggregations lack, until their top buckets are proven.

  void reduce_aggregations() {
    timeline_.begin_phase("reduce");
    aggregations_->settle([this](aggregation_reducer::progress made) {
      if (!made.questions.empty())
        return begin_refine(std::move(made.questions));
      result_.aggregations = std::move(made.json);
      choose_page();
    });
  }

  void begin_refine(std::vector<aggregate::shard_refinement> questions) {
    static constexpr round refine{"refine", &coordinator::ask_refine, &coordinator::end_refine};
    std::vector<std::uint32_t> slots;
    questions_.clear();
    for (aggregate::shard_refinement& question : questions) {
      if (shards_.state(question.slot) != shard_state::ready)
        continue;
      slots.push_back(question.slot);
      questions_.emplace(question.slot, std::move(question.wanted));
    }
    begin(refine, slots, {.in_flight = plan_.options.max_concurrent_shard_requests});
  }

  /// Only the copy that was queried can answer, so if it fails, the search must begin again.
  void ask_refine(std::uint32_t slot) {
    auto request = asker_.timed_request_to<schema::RefineRequest>(slot);
    request->setWanted(*questions_.at(slot));
    asker_.ask(
        slot, std::move(request),
        [this, slot](const wire<schema::RefineResult>& answer) {
          if (answer->getTimedOut())
            static_cast<void>(asker_.accept_timeout(slot));
          else
            aggregations_->add(slot, {answer.owner(), answer->getAggregations()});
        },
        [this, slot](const error& cause) { shards_.fail(slot, cause); });
  }

  void end_refine() {
    if (survives("refine"))
      reduce_aggregations();
  }

  void choose_page() {
    merged_hits page = answers_.finish(result_);
    if (aggregations_) {
      result_.reduce_phases = std::max(result_.reduce_phases, aggregations_->reduce_phases());
      aggregations_->abandon();
      drop_lost_winners(page);
    }
    if (plan_.scope->shards.empty())
      result_.found.max_score = 0;
    groups_ = std::move(page.groups);
    if (!fetched_early_ && !page.winners.empty())
      return begin_fetch(std::move(page.winners));
    for (unsigned hit = 0; hit < page.winners.size(); ++hit)
      result_.found.hits.emplace_back(*fetched_early_, hit);
    begin_expansion();
  }

  /// Those of shards that were lost after their query cannot be fetched.
  void drop_lost_winners(merged_hits& page) const {
    const merged_hits all = page;
    page.winners.clear();
    page.groups.clear();
    for (std::size_t place = 0; place < all.winners.size(); ++place) {
      if (!fetched_early_ && shards_.state(all.winners[place].shard) != shard_state::ready)
        continue;
      page.winners.push_back(all.winners[place]);
      if (!all.groups.empty())
        page.groups.push_back(all.groups[place]);
    }
  }

  // Fetch: the collector takes over the pinned views.

  void begin_fetch(std::vector<hit_address> winners) {
    timeline_.begin_phase("fetch");
    ask_helper(
        spawn_fetch_collector(node_),
        fetch_order{std::move(winners), shards_.take_pins(), plan_.scope, is_profiled(plan_)},
        [this](fetch_report report) { end_fetch(std::move(report)); });
  }

  void end_fetch(fetch_report report) {
    for (const shard_timing& timing : report.timings)
      timeline_.note(timing, shards_.node(timing.slot).id);
    for (fetch_report::failure& failure : report.failures)
      shards_.fail(failure.slot, std::move(failure.cause));
    if (!survives("fetch"))
      return;
    auto groups = std::exchange(groups_, {});
    result_.found.hits.reserve(report.hits.size());
    for (std::size_t winner = 0; winner < report.hits.size(); ++winner) {
      if (!report.hits[winner])
        continue;
      result_.found.hits.push_back(std::move(*report.hits[winner]));
      if (!groups.empty())
        groups_.push_back(std::move(groups[winner]));
    }
    begin_expansion();
  }

  // Expansion: one more search for each collapsed group and definition of inner hits.

  void begin_expansion() {
    if (plan_.group || groups_.empty() || plan_.search.request().inner_hits.empty())
      return conclude_with_result();
    timeline_.begin_phase("expand");
    ask_helper(spawn_batch(node_),
               expansion_of(plan_, shards_.slots_in(shard_state::ready), std::move(groups_)),
               [this](batch_report report) { end_expansion(std::move(report)); });
  }

  void end_expansion(batch_report report) {
    for (search_outcome& outcome : report.outcomes) {
      if (auto* inner = std::get_if<search_result>(&outcome);
          inner != nullptr && !inner->shards.failures.empty())
        outcome = phase_failure{"expand", "Partial shards failure", inner->shards.failures};
      if (const auto* failed = std::get_if<phase_failure>(&outcome);
          failed != nullptr && try_again(failed->failures, false))
        return;
      auto* inner = std::get_if<search_result>(&outcome);
      if (inner == nullptr)
        return conclude(std::move(outcome));
      result_.timed_out = result_.timed_out || inner->timed_out;
      result_.found.inner_hits.push_back(std::move(inner->found));
    }
    conclude_with_result();
  }

  void conclude_with_result() {
    result_.took =
        std::chrono::duration_cast<std::chrono::milliseconds>(node_.now() - *plan_.began);
    result_.timed_out = result_.timed_out || asker_.timed_out();
    result_.clusters = shards_.tally_clusters();
    result_.hold_id = hold_.hand_over();
    result_.profile = timeline_.finish();
    conclude(std::move(result_));
  }

  // What the phases have in common.

  void begin(const round& next, std::span<const std::uint32_t> slots, request_limits limits) {
    round_ = &next;
    timeline_.begin_phase(next.name);
    shards_.begin_round(slots, limits);
  }

  /// Handles one event, then asks the shards whose turn has come or moves to the next phase.
  void step(absl::FunctionRef<void()> handle_event) {
    const auto handled = attempt([&] {
      handle_event();
      while (round_ != nullptr) {
        if (const auto slot = shards_.take_next())
          (this->*round_->ask)(*slot);
        else if (shards_.round_is_over())
          (this->*std::exchange(round_, nullptr)->end)();
        else
          break;
      }
    });
    if (!handled.ok())
      conclude(handled.failure());
  }

  template <class Helper, class Request, class Next>
  void ask_helper(const Helper& helper, Request request, Next next) {
    helper_ = helper;
    ask_from(self_, helper, caf::infinite, std::move(request), [this, next](auto answer) {
      helper_ = nullptr;
      step([&] { next(std::move(answer.value())); });
    });
  }

  /// Instead begins again if that may cure its shards' failures, or else concludes the search if
  /// they leave no acceptable answer.
  [[nodiscard]] bool survives(std::string_view phase) {
    result_.shards = shards_.tally();
    std::vector<shard_failure>& failures = result_.shards.failures;
    if (failures.empty())
      return true;
    const std::string_view objection = objection_to(result_.shards, plan_.options);
    if (try_again(failures, objection.empty()))
      return false;
    if (!objection.empty())
      conclude(phase_failure{phase, objection, std::move(failures)});
    return objection.empty();
  }

  [[nodiscard]] bool try_again(const std::vector<shard_failure>& failures, bool are_tolerable) {
    auto next = plan_retry(plan_, failures, are_tolerable, node_.now());
    if (!next)
      return false;
    shards_.take_pins().clear();
    if (aggregations_)
      aggregations_->abandon();
    hold_.abandon();
    ask_helper(spawn_planner(node_), std::move(*next),
               [this](search_outcome outcome) { conclude(std::move(outcome)); });
    return true;
  }

  coordinator_actor::pointer self_;
  const node_context& node_;
  search_plan plan_;
  reply<search_outcome> client_;

  shard_table shards_;
  hold_opening hold_;
  search_timeline timeline_;
  shard_asker asker_;
  /// Null unless shards are being asked.
  const round* round_ = nullptr;
  /// The fetch collector, the expansion or the next attempt, while it is at work.
  cancellable_actor helper_;

  /// By slot, after can-match: the best that each shard could do on the first sort key.
  std::vector<std::optional<sort_cell>> promises_;
  statistics pooled_;
  answer_pool answers_;
  std::optional<aggregation_reducer> aggregations_;
  /// By slot: what this round of refinement asks.
  absl::flat_hash_map<std::uint32_t, message<schema::Refinement>> questions_;
  bool has_one_shard_ = false;
  std::optional<wire<schema::FetchResult>> fetched_early_;
  std::vector<std::optional<std::string>> groups_;
  search_result result_;
};

struct coordinator_state {
  static inline const char* name = "coordinator";
  std::optional<coordinator> search;
};

coordinator_actor::behavior_type coordinator_behavior(
    coordinator_actor::stateful_pointer<coordinator_state> self, const node_context* node) {
  prepare_actor(self);
  return {
      on_request<search_plan, search_outcome>(
          self,
          [self, node](search_plan& plan, const reply<search_outcome>& client) {
            self->state.search.emplace(self, *node, std::move(plan), client).start();
          }),
      on_message<shard_deferred>(
          [self](shard_deferred notice) { self->state.search.value().on_deferred(notice.slot); }),
      on_message<cancel_search>(
          [self](cancel_search) { self->state.search.value().conclude(search_cancelled()); }),
  };
}

}  // namespace

coordinator_actor spawn_coordinator(const node_context& node) {
  return node.system.spawn<caf::lazy_init + caf::hidden>(coordinator_behavior, &node);
}

}  // namespace troupe
