#include <algorithm>
#include <caf/actor_system.hpp>
#include <caf/send.hpp>
#include <caf/stateful_actor.hpp>
#include <limits>

#include "actors/runtime/actor.hpp"
#include "actors/search/expansion.hpp"
#include "actors/search/shard_table.hpp"
#include "actors/search/spawn.hpp"
#include "engine/phases/shard_statistics.hpp"

// A search is up to three rounds of requests to its shards, and then the work of two helpers:
//
//   can_match? ─► statistics? ─► query ─► fetch collector ─► expansion?
namespace troupe {
namespace {

using std::chrono::nanoseconds;

/// How long past its deadline a search waits for shards to send what they have.
constexpr std::chrono::seconds deadline_grace{1};
constexpr std::size_t default_pre_filter_shard_size = 128;

const hits_request& hits_wanted(const search_plan& plan) {
  const search_request& request = plan.search.request();
  return plan.group ? request.inner_hits[plan.group->definition].hits : request.hits;
}

bool matches_everything(const search_request& request) {
  return request.query == nullptr || request.query->find("match_all") != nullptr;
}

bool should_pre_filter(const search_plan& plan) {
  const search_request& request = plan.search.request();
  const bool sorts_by_field =
      !request.hits.sort.empty() && request.hits.sort[0].by == sort_key::source::field;
  const std::size_t threshold = plan.options.pre_filter_shard_size.value_or(
      sorts_by_field ? 1 : default_pre_filter_shard_size);
  return !plan.group && (sorts_by_field || !matches_everything(request)) &&
         plan.scope->shards.size() > threshold;
}

class coordinator {
public:
  coordinator(coordinator_actor::pointer self, const node_context& node, search_plan plan,
              reply<search_outcome> client)
      : self_(self),
        node_(node),
        plan_(std::move(plan)),
        client_(std::move(client)),
        shards_(*plan_.scope, node.random()),
        merger_(hits_wanted(plan_), plan_.options.batched_reduce_size) {}
  coordinator(const coordinator&) = delete;
  coordinator& operator=(const coordinator&) = delete;

  ~coordinator() { caf::anon_send(helper_, cancel_search{}); }

  void start() {
    step([this] {
      if (plan_.options.type == search_type::dfs_query_then_fetch && !plan_.statistics &&
          plan_.scope->shards.size() > 1)
        begin_statistics();
      else if (should_pre_filter(plan_))
        begin_can_match();
      else
        begin_query();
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
    void (coordinator::*ask)(std::uint32_t slot);
    void (coordinator::*end)();
  };

  // Can-match: find the shards that need no query, and which of the others to query first.

  void begin_can_match() {
    static constexpr round can_match{&coordinator::ask_can_match, &coordinator::end_can_match};
    promises_.resize(plan_.scope->shards.size());
    begin(can_match, shards_.slots_in(shard_state::ready),
          {.in_flight = std::numeric_limits<std::size_t>::max()});
  }

  void ask_can_match(std::uint32_t slot) {
    ask_reader(
        slot, request_to<schema::CanMatchRequest>(slot),
        [this, slot](const wire<schema::CanMatchResult>& answer) {
          promises_[slot] = merger_.promise_of(*answer);
          // Elasticsearch does not call a shard skipped just because it is empty.
          if (!answer->getCanMatch() && !matches_everything(plan_.search.request()))
            shards_.mark(slot, shard_state::skipped);
        },
        [this, slot](const error&) { shards_.mark(slot, shard_state::ready); });  // It may match.
  }

  void end_can_match() {
    if (shards_.slots_in(shard_state::skipped).size() == plan_.scope->shards.size())
      shards_.mark(0, shard_state::ready);  // As in Elasticsearch, one shard always runs.
    begin_query();
  }

  // Statistics: pool them, so that a document scores the same on any shard.

  void begin_statistics() {
    static constexpr round pooling{&coordinator::ask_statistics, &coordinator::end_statistics};
    begin(pooling, shards_.slots_in(shard_state::ready),
          {.in_flight = plan_.options.max_concurrent_shard_requests});
  }

  void ask_statistics(std::uint32_t slot) {
    ask_reader(
        slot, request_to<schema::StatisticsRequest>(slot),
        [this](const wire<schema::Statistics>& answer) { add_statistics(pooled_, *answer); },
        [this, slot](const error& cause) { shards_.try_next_copy(slot, cause); });
  }

  void end_statistics() {
    if (!survives("dfs"))
      return;
    plan_.statistics = to_message(pooled_);
    begin_query();
  }

  // Query: merge each shard's best hits. What has been merged spares later shards some work.

  void begin_query() {
    static constexpr round query{&coordinator::ask_query, &coordinator::end_query};
    std::vector<std::uint32_t> slots = shards_.slots_in(shard_state::ready);
    if (!promises_.empty())
      std::ranges::stable_sort(slots, {}, [this](std::uint32_t slot) { return promises_[slot]; });
    has_one_shard_ = slots.size() == 1;
    begin(query, slots,
          {.in_flight = plan_.options.max_concurrent_shard_requests,
           .local_cores = node_.jobs.parallelism()});
  }

  void ask_query(std::uint32_t slot) {
    if (!promises_.empty() && !merger_.needs(promises_[slot])) {
      shards_.pin(slot).release();
      return shards_.mark(slot, shard_state::ready);
    }
    auto request = request_to<schema::QueryRequest>(slot);
    if (plan_.statistics)
      request->setStatistics(**plan_.statistics);
    if (const auto floor = merger_.score_floor())
      request->setScoreFloor(*floor);
    if (plan_.deadline)
      request->setTimeLimitNanos(std::max(*plan_.deadline - node_.now(), nanoseconds{}).count());
    request->setCountUpTo(merger_.left_to_count());
    request->setAlsoFetch(has_one_shard_);
    request->setOthersWaiting(plan_.in_batch || shards_.has_others_unanswered());
    ask_reader(
        slot, std::move(request),
        [this, slot](const wire<schema::QueryResult>& answer) { take_hits(slot, answer); },
        [this, slot](const error& cause) { shards_.try_next_copy(slot, cause); });
  }

  void take_hits(std::uint32_t slot, const wire<schema::QueryResult>& answer) {
    if (answer->getTimedOut() && !accept_timeout(slot))
      return;
    merger_.add(slot, *answer);
    if (answer->hasFetched())
      fetched_early_.emplace(answer.owner(), answer->getFetched());
  }

  void end_query() {
    if (!survives("query"))
      return;
    merged_hits page = std::move(merger_).finish();
    result_.reduce_phases = page.reduce_phases;
    result_.found.total = page.total;
    result_.found.max_score = plan_.scope->shards.empty() ? 0 : page.max_score;
    groups_ = std::move(page.groups);
    if (!fetched_early_ && !page.winners.empty())
      return begin_fetch(std::move(page.winners));
    for (unsigned hit = 0; hit < page.winners.size(); ++hit)
      result_.found.hits.emplace_back(*fetched_early_, hit);
    begin_expansion();
  }

  // Fetch: the collector takes over the pinned views.

  void begin_fetch(std::vector<hit_address> winners) {
    ask_helper(spawn_fetch_collector(node_), fetch_order{std::move(winners), shards_.take_pins()},
               [this](fetch_report report) { end_fetch(std::move(report)); });
  }

  void end_fetch(fetch_report report) {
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
    ask_helper(spawn_batch(node_),
               expansion_of(plan_, shards_.slots_in(shard_state::ready), std::move(groups_)),
               [this](batch_report report) { end_expansion(std::move(report)); });
  }

  void end_expansion(batch_report report) {
    for (search_outcome& outcome : report.outcomes) {
      auto* inner = std::get_if<search_result>(&outcome);
      if (inner == nullptr)
        return conclude(std::move(outcome));
      if (!inner->shards.failures.empty())
        return conclude(
            phase_failure{"expand", "Partial shards failure", std::move(inner->shards.failures)});
      result_.timed_out = result_.timed_out || inner->timed_out;
      result_.found.inner_hits.push_back(std::move(inner->found));
    }
    conclude_with_result();
  }

  void conclude_with_result() {
    result_.took = std::chrono::duration_cast<std::chrono::milliseconds>(node_.now() - started_);
    conclude(std::move(result_));
  }

  // What the phases have in common.

  void begin(const round& next, std::span<const std::uint32_t> slots, request_limits limits) {
    round_ = &next;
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

  template <class Request>
  [[nodiscard]] message_builder<Request> request_to(std::uint32_t slot) {
    const search_scope::shard& shard = plan_.scope->shards[slot];
    const search_scope::index& index = plan_.scope->indices[shard.index];
    message_builder<Request> request;
    schema::Target::Builder target = request->initTarget();
    shards_.pin(slot).write_id(target.initContext());
    target.initShard().setIndexUuid(index.uuid);
    target.getShard().setNumber(shard.number);
    target.setIndexName(as_data(index.name));
    target.setAliasFilter(as_data(index.alias_filter));
    if (plan_.group)
      write_group(target.initGroup(), *plan_.group);
    return request;
  }

  template <class Request, class OnAnswer, class OnFailure>
  void ask_reader(std::uint32_t slot, message_builder<Request> request, OnAnswer on_answer,
                  OnFailure on_failure) {
    const nanoseconds wait = patience();
    if (wait.count() <= 0)
      return give_up_on(slot);
    ask_from(self_, shards_.pin(slot).reader(), caf::duration{wait},
             shard_request<Request>{plan_.search, std::move(request).finish(), self_},
             [this, slot, on_answer, on_failure](auto answer) {
               step([&] {
                 if (!answer.ok())
                   return patience().count() > 0 ? on_failure(answer.failure()) : give_up_on(slot);
                 if (!keeps_view(*answer.value()))
                   shards_.pin(slot).forget();
                 shards_.mark(slot, shard_state::ready);
                 on_answer(answer.value());
               });
             });
  }

  template <class Helper, class Request, class Next>
  void ask_helper(const Helper& helper, Request request, Next next) {
    helper_ = helper;
    ask_from(self_, helper, caf::infinite, std::move(request), [this, next](auto answer) {
      helper_ = nullptr;
      step([&] { next(std::move(answer.value())); });
    });
  }

  [[nodiscard]] nanoseconds patience() const {
    if (!plan_.deadline)
      return reader_patience;
    return std::min<nanoseconds>(reader_patience, *plan_.deadline + deadline_grace - node_.now());
  }

  void give_up_on(std::uint32_t slot) {
    if (accept_timeout(slot))
      shards_.mark(slot, shard_state::overdue);
  }

  /// Fails the shard instead if the client has ruled out partial results.
  [[nodiscard]] bool accept_timeout(std::uint32_t slot) {
    result_.timed_out = plan_.options.allow_partial_results.value_or(true);
    if (!result_.timed_out)
      shards_.fail(slot, {errors::search_timeout, "Time exceeded"});
    return result_.timed_out;
  }

  /// Concludes the search instead if its shards' failures leave no acceptable answer.
  [[nodiscard]] bool survives(std::string_view phase) {
    result_.shards = shards_.tally();
    std::vector<shard_failure>& failures = result_.shards.failures;
    const bool all_failed = failures.size() + result_.shards.skipped == result_.shards.total;
    if (failures.empty() || (!all_failed && plan_.options.allow_partial_results == true))
      return true;
    conclude(phase_failure{phase, all_failed ? "all shards failed" : "Partial shards failure",
                           std::move(failures)});
    return false;
  }

  coordinator_actor::pointer self_;
  const node_context& node_;
  search_plan plan_;
  reply<search_outcome> client_;
  std::chrono::steady_clock::time_point started_ = node_.now();

  shard_table shards_;
  /// Null unless shards are being asked.
  const round* round_ = nullptr;
  /// The fetch collector or the expansion, while it is at work.
  cancellable_actor helper_;

  /// By slot, after can-match: the best that each shard could do on the first sort key.
  std::vector<std::optional<sort_cell>> promises_;
  statistics pooled_;
  hit_merger merger_;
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
