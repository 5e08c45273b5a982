#include "actors/shard/reader.hpp"

#include <absl/container/btree_map.h>

#include <array>
#include <caf/actor_system.hpp>
#include <caf/send.hpp>
#include <caf/stateful_actor.hpp>
#include <functional>
#include <optional>

#include "actors/runtime/actor.hpp"
#include "actors/shard/held_views.hpp"
#include "actors/shard/search_context.hpp"
#include "actors/shard/shard_directory.hpp"
#include "engine/base/amended_message.hpp"
#include "engine/phases/shard_search.hpp"

namespace troupe {
namespace {

using std::chrono::microseconds;
using time_point = std::chrono::steady_clock::time_point;

/// A longer search is parsed and fitted to a shard by jobs, and not remembered.
constexpr std::size_t max_inline_search_bytes = 256 << 10;
constexpr std::chrono::hours longest_time_limit{24 * 365};

bool is_long(schema::Search::Reader search) {
  std::size_t bytes = search.getBody().size() + search.getOverrides().size();
  for (const auto document : search.getDocuments())
    bytes += document.getSource().size();
  return bytes > max_inline_search_bytes;
}

context_id read_id(schema::ContextId::Reader id) {
  return {id.getOwner(), id.getSlot()};
}

using context_ptr = std::shared_ptr<search_context>;

/// A coordinator awaits each answer before it asks again, but another cluster's might not.
const context_ptr& unless_in_job(const context_ptr& open) {
  if (open->is_in_job)
    throw error{errors::internal, "the search context [{}] is in use", open->id.first};
  return open;
}

/// The last few searches from another node, so that the shards of one share a parse.
class recent_searches {
public:
  [[nodiscard]] const parsed_search& parse(std::uint64_t owner,
                                           const wire<schema::Search>& source) {
    for (const auto& kept : kept_)
      if (kept && kept->first == owner)
        return kept->second;
    return kept_.at(added_++ % kept_.size()).emplace(owner, parsed_search{source}).second;
  }

private:
  std::array<std::optional<std::pair<std::uint64_t, parsed_search>>, 16> kept_;
  std::size_t added_ = 0;
};

template <class T>
void tell_deferred(const shard_request<T>& request) {
  caf::anon_send(request.pacer,
                 shard_deferred{request.details->getTarget().getContext().getSlot()});
}

class reader {
public:
  reader(caf::scheduled_actor* self, const node_context& node, const shard_directory& shards,
         reader_limits limits, held_views* holds)
      : self_(self), node_(node), shards_(shards), limits_(limits), holds_(holds) {}
  reader(const reader&) = delete;
  reader& operator=(const reader&) = delete;

  ~reader() {
    for (const auto& [id, open] : contexts_)
      open->released = true;
  }

  void can_match(const can_match_request& request, const reply<wire<schema::CanMatchResult>>& out) {
    with_context(request, out, [this, out](const context_ptr& open) {
      auto result = open->use()->can_match();
      answer(*open, std::move(result), out);
    });
  }

  void statistics(const statistics_request& request, const reply<wire<schema::Statistics>>& out) {
    with_context(request, out, [this, request, out](const context_ptr& open) {
      const bool is_cheap = open->use()->statistics_cost() < limits_.inline_cost_when_shared;
      if (!work_on(
              open, is_cheap, [open] { return open->use()->local_statistics(); }, out))
        tell_deferred(request);
    });
  }

  void groups(const groups_request& request, const reply<wire<schema::GroupsResult>>& out) {
    const time_point deadline = deadline_of(request.details->getTimeLimitNanos());
    with_context(request, out, [this, request, out, deadline](const context_ptr& open) {
      const auto survey = [open, deadline] {
        return open->use()->survey_groups([&] { return open->should_stop(deadline); });
      };
      const microseconds cost = open->use()->plan_survey(*request.details);
      if (!work_on(open, cost < limits_.inline_cost_when_shared, survey, out))
        tell_deferred(request);
    });
  }

  void query(const query_request& request, const reply<wire<schema::QueryResult>>& out) {
    const time_point deadline = deadline_of(request.details->getTimeLimitNanos());
    with_context(request, out, [this, request, out, deadline](const context_ptr& open) {
      if (const auto target = request.details->getTarget(); target.getHold().getOpens())
        open->held = holds().keep(target, open->search);
      const auto rank = [open, deadline] {
        return open->use()->query([&] { return open->should_stop(deadline); },
                                  [&] { return open->should_stop(); });
      };
      const microseconds inline_cost = request.details->getOthersWaiting()
                                           ? limits_.inline_cost_when_shared
                                           : limits_.inline_cost;
      const microseconds cost = open->use()->plan_query(*request.details);
      if (!work_on(open, cost < inline_cost, rank, out))
        tell_deferred(request);
    });
  }

  void refine(const refine_request& request, const reply<wire<schema::RefineResult>>& out) {
    const time_point deadline = deadline_of(request.details->getTimeLimitNanos());
    const context_ptr open = find_begun(request.details->getTarget().getContext());
    const auto tell_more = [open, details = request.details, deadline] {
      return open->use()->refine(details->getWanted(), [&] { return open->should_stop(deadline); });
    };
    const microseconds cost = open->use()->refine_cost();
    work_on(open, cost < limits_.inline_cost_when_shared, tell_more, out);
  }

  void fetch(const wire<schema::FetchRequest>& request,
             const reply<wire<schema::FetchResult>>& out) {
    const context_ptr open = find_begun(request->getContext());
    const auto load = [open, request] {
      return open->use()->fetch(*request, [&] { return open->should_stop(); });
    };
    const microseconds cost = open->use()->fetch_cost(request->getRanks().size());
    work_on(open, cost < limits_.inline_cost, load, out);
  }

  void tend_holds(const wire<schema::HoldsRequest>& request,
                  const reply<wire<schema::HoldsResult>>& out) const {
    out.deliver(holds().serve(*request));
  }

  void release(context_id id) {
    if (const auto found = contexts_.find(id); found != contexts_.end()) {
      found->second->released = true;
      contexts_.erase(found);
    }
  }

private:
  template <class Result>
  void answer(search_context& open, wire<Result> result, const reply<wire<Result>>& out) {
    if (open.is_profiled)
      result = amended(result, [&open](auto copy) {
        copy.setRunNanos(static_cast<std::uint64_t>(std::exchange(open.busy, {}).count()));
      });
    if (!keeps_view(*result))
      release(open.id);
    out.deliver(std::move(result));
  }

  /// Answers with what `work` gives: at once if it is cheap, and else from a job. Returns which.
  template <class Work, class Result>
  bool work_on(const context_ptr& open, bool is_cheap, Work work, const reply<wire<Result>>& out) {
    if (is_cheap)
      answer(*open, work(), out);
    else
      start_job(open, work, or_fail(out, [this, open, out](wire<Result> result) {
                  answer(*open, std::move(result), out);
                }));
    return is_cheap;
  }

  template <class Work, class Next>
  void start_job(const context_ptr& open, Work work, Next next) {
    if (jobs_ >= limits_.max_jobs)
      throw error{errors::rejected, "rejected execution of a search: [{}] are queued already",
                  jobs_};
    ++jobs_;
    open->is_in_job = true;
    const auto unless_released = [open, work] {
      if (open->released)
        throw search_cancelled();
      return work();
    };
    run_job(self_, node_.jobs, job_kind::search, unless_released,
            [this, open, next = std::move(next)](auto result) mutable {
              --jobs_;
              open->is_in_job = false;
              next(std::move(result));
            });
  }

  /// Calls `next` with the request's context, opening it if need be. If the request fails, the
  /// context stays until its owner releases it.
  template <class T, class Result, class Next>
  void with_context(const shard_request<T>& request, const reply<Result>& out, Next next) {
    const context_ptr open =
        unless_in_job(find_or_add(read_id(request.details->getTarget().getContext())));
    if (open->search)
      return next(open);
    if (const auto* parsed = std::get_if<parsed_search>(&request.search))
      return open_context(open, *parsed, request, out, next);
    const auto& source = std::get<wire<schema::Search>>(request.search);
    if (!is_long(*source))
      return open_context(open, recent_.parse(open->id.first, source), request, out, next);
    start_job(
        open, [source] { return parsed_search{source}; },
        or_fail(out, [this, open, request, out, next](const parsed_search& search) {
          open_context(open, search, request, out, next);
        }));
  }

  template <class T, class Result, class Next>
  void open_context(const context_ptr& open, const parsed_search& search,
                    const shard_request<T>& request, const reply<Result>& out, const Next& next) {
    const schema::Target::Reader target = request.details->getTarget();
    if (target.hasHold() && !target.getHold().getOpens())
      return begin(open, search, holds().find(target), request, out, next);
    const auto shard =
        shards_.at(as_view(target.getShard().getIndexUuid()), target.getShard().getNumber());
    if (!shard->begin_search())
      return begin(open, search, searchable(*shard), request, out, next);
    tell_deferred(request);
    after_refresh(*shard, or_fail(out, [this, open, shard, search, request, out, next](done) {
      if (open->released)
        throw search_cancelled();
      if (unless_in_job(open)->search)
        return next(open);
      begin(open, search, searchable(*shard), request, out, next);
    }));
  }

  /// Fitting a search to a shard analyzes its text, which for a long one would stall the loop.
  template <class Shard, class T, class Result, class Next>
  void begin(const context_ptr& open, const parsed_search& search, Shard shard,
             const shard_request<T>& request, const reply<Result>& out, const Next& next) {
    const message<schema::Target> target{request.details.owner(), request.details->getTarget()};
    if (!is_long(*search.source())) {
      open->begin(search, std::move(shard), target);
      return next(open);
    }
    tell_deferred(request);
    const auto fit = [open, search, shard, target] {
      open->begin(search, shard, target);
      return done{};
    };
    start_job(open, fit, or_fail(out, [open, next](done) { next(open); }));
  }

  /// A shard that nobody searches leaves its refresh to the next search.
  void after_refresh(local_shard& shard, callback<done> next) {
    shard.store().refresh([resume = in_context(self_, std::move(next))](const error* failure) {
      resume(failure != nullptr ? outcome<done>{*failure} : outcome<done>{done{}});
    });
  }

  [[nodiscard]] static searchable_shard searchable(local_shard& shard) {
    shard_snapshot snapshot = shard.store().snapshot();
    return {std::move(snapshot.fields), std::move(snapshot.documents)};
  }

  [[nodiscard]] held_views& holds() const {
    if (holds_ == nullptr)
      throw error{errors::illegal_argument, "the reader keeps no scrolls or points in time"};
    return *holds_;
  }

  [[nodiscard]] time_point deadline_of(std::int64_t limit_nanos) const {
    const std::chrono::nanoseconds limit{limit_nanos};
    return limit.count() < 0 || limit > longest_time_limit ? time_point::max()
                                                           : node_.now() + limit;
  }

  [[nodiscard]] context_ptr find(context_id id) const {
    const auto found = contexts_.find(id);
    if (found == contexts_.end())
      return nullptr;
    found->second->used_since_sweep = true;
    return found->second;
  }

  /// For a request that only makes sense after the query.
  [[nodiscard]] context_ptr find_begun(schema::ContextId::Reader id) const {
    context_ptr open = find(read_id(id));
    if (!open || !unless_in_job(open)->search)
      throw no_such_context(std::to_string(id.getOwner()));
    return open;
  }

  [[nodiscard]] context_ptr find_or_add(context_id id) {
    if (context_ptr open = find(id))
      return open;
    if (contexts_.size() >= limits_.max_contexts)
      throw error{errors::rejected, "rejected execution of a search: [{}] contexts are open",
                  contexts_.size()};
    auto added = std::make_shared<search_context>(id, node_);
    contexts_.emplace(id, added);
    schedule_sweep();
    return added;
  }

  /// One timer serves all contexts, in case an owner's release never comes.
  void schedule_sweep() {
    if (std::exchange(sweep_scheduled_, true))
      return;
    run_after(self_, limits_.keep_alive, [this] {
      sweep_scheduled_ = false;
      recent_ = {};
      absl::erase_if(contexts_, [](const auto& entry) {
        search_context& open = *entry.second;
        open.released = !std::exchange(open.used_since_sweep, false);
        return open.released.load();
      });
      if (!contexts_.empty())
        schedule_sweep();
    });
  }

  caf::scheduled_actor* self_;
  const node_context& node_;
  const shard_directory& shards_;
  reader_limits limits_;
  held_views* holds_;
  absl::btree_map<context_id, context_ptr> contexts_;
  recent_searches recent_;
  std::size_t jobs_ = 0;
  bool sweep_scheduled_ = false;
};

struct reader_state {
  static inline const char* name = "reader";
  std::optional<reader> running;
};

reader_actor::behavior_type reader_behavior(reader_actor::stateful_pointer<reader_state> self,
                                            const node_context* node, const shard_directory* shards,
                                            reader_limits limits, held_views* holds) {
  prepare_actor(self);
  reader& state = self->state.running.emplace(self, *node, *shards, limits, holds);
  return {
      on_request<can_match_request, wire<schema::CanMatchResult>>(
          self, std::bind_front(&reader::can_match, &state)),
      on_request<statistics_request, wire<schema::Statistics>>(
          self, std::bind_front(&reader::statistics, &state)),
      on_request<groups_request, wire<schema::GroupsResult>>(
          self, std::bind_front(&reader::groups, &state)),
      on_request<query_request, wire<schema::QueryResult>>(self,
                                                           std::bind_front(&reader::query, &state)),
      on_request<refine_request, wire<schema::RefineResult>>(
          self, std::bind_front(&reader::refine, &state)),
      on_request<wire<schema::FetchRequest>, wire<schema::FetchResult>>(
          self, std::bind_front(&reader::fetch, &state)),
      on_message<wire<schema::ReleaseRequest>>(
          [&state](const auto& request) { state.release(read_id(request->getContext())); }),
      on_request<wire<schema::HoldsRequest>, wire<schema::HoldsResult>>(
          self, std::bind_front(&reader::tend_holds, &state)),
  };
}

}  // namespace

reader_actor spawn_reader(const node_context& node, const shard_directory& shards,
                          reader_limits limits, held_views* holds) {
  return node.system.spawn(reader_behavior, &node, &shards, limits, holds);
}

}  // namespace troupe
