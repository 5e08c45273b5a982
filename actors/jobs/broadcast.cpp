#include "actors/jobs/broadcast.hpp"

#include <algorithm>
#include <atomic>
#include <memory>
#include <utility>

#include "actors/cluster/cluster_service.hpp"
#include "actors/protocol/shard.hpp"
#include "actors/runtime/actor.hpp"
#include "actors/runtime/links.hpp"
#include "engine/index/store/shard_store.hpp"

namespace troupe {
namespace {

/// Long enough for the allocator to give up on a node whose link was lost.
constexpr std::chrono::seconds time_for_eviction{2};

bool is_active(const cluster_state& state, const shard_call& call) {
  const index_ptr index = state.find_by_uuid(call.index->uuid);
  const shard_copy* copy = state.placement(call.index->uuid, call.number).copy_on(call.node);
  return index && copy != nullptr && state.is_active(*index, *copy);
}

class pending_broadcast : public std::enable_shared_from_this<pending_broadcast> {
public:
  pending_broadcast(const cluster_service& cluster, callback<std::vector<shard_call>> next)
      : cluster_(cluster), next_(std::move(next)) {}

  /// A copy that is starting may already serve by another node's metadata, so a refresh goes to it
  /// too. If it does not serve yet, it refuses, and refreshes before it does.
  void add_shard(const cluster_state& state, const index_ptr& index, std::uint32_t number,
                 bool only_primary, bool also_starting) {
    const shard_placement& shard = state.placement(index->uuid, number);
    std::vector<target>& targets = shards_.emplace_back();
    for (const shard_copy& copy : shard.copies) {
      const bool is_due = state.is_active(*index, copy);
      const bool is_open =
          copy.state == copy_state::in_sync || copy.state == copy_state::recovering;
      if ((!only_primary || copy.node == shard.primary) &&
          (is_due || (also_starting && is_open && state.is_up(copy.node))))
        targets.push_back({{index, number, copy.node}, is_due});
    }
    if (std::ranges::none_of(targets, &target::was_active))
      targets = {{call_to_nobody(index, number), true}};
  }

  void send(const links& peers, schema::ShardCommand::Reader command) {
    for (std::vector<target>& targets : shards_) {
      for (target& each : targets) {
        if (each.call.node.empty())
          continue;
        ++unanswered_;
        ask(peers.to<shard_actor>(each.call.node), addressed(command, each.call),
            [self = shared_from_this(), &each](outcome<done> result) {
              each.call.result = std::move(result);
              self->count_answer();
            });
      }
    }
    count_answer();
  }

private:
  struct target {
    shard_call call;
    bool was_active;
  };

  [[nodiscard]] static wire<schema::ShardCommand> addressed(schema::ShardCommand::Reader command,
                                                            const shard_call& call) {
    message_builder<schema::ShardCommand> copy{128};
    if (command.isRefresh())
      copy->setRefresh();
    else if (command.isFlush())
      copy->setFlush();
    else
      copy->setForceMerge(command.getForceMerge());
    copy->initShard().setIndexUuid(call.index->uuid);
    copy->getShard().setNumber(call.number);
    return std::move(copy).finish();
  }

  /// A failure does not count if the copy no longer serves and another has carried out the command.
  [[nodiscard]] static bool is_excusable(const std::vector<target>& shard, const target& each) {
    return !each.call.result.ok() &&
           std::ranges::any_of(shard, [](const target& other) { return other.call.result.ok(); });
  }

  [[nodiscard]] bool are_failures_settled(const cluster_state& state) const {
    return std::ranges::all_of(shards_, [&](const std::vector<target>& shard) {
      return std::ranges::none_of(shard, [&](const target& each) {
        return each.was_active && is_excusable(shard, each) && is_active(state, each.call);
      });
    });
  }

  void count_answer() {
    if (--unanswered_ != 0)
      return;
    if (are_failures_settled(*cluster_.state())) {
      finish();
      return;
    }
    cluster_.await([self = shared_from_this()](
                       const cluster_state& state) { return self->are_failures_settled(state); },
                   time_for_eviction,
                   [self = shared_from_this()](const outcome<bool>& /*met*/) { self->finish(); });
  }

  void finish() {
    const state_ptr state = cluster_.state();
    std::vector<shard_call> calls;
    for (const std::vector<target>& shard : shards_) {
      for (const target& each : shard) {
        const bool had_not_started =
            !each.call.result.ok() && each.call.result.failure().is(errors::shard_unavailable);
        const bool counts = each.was_active
                                ? !is_excusable(shard, each) || is_active(*state, each.call)
                                : !had_not_started && is_active(*state, each.call);
        if (counts)
          calls.push_back(each.call);
      }
    }
    next_(std::move(calls));
  }

  const cluster_service& cluster_;
  callback<std::vector<shard_call>> next_;
  std::vector<std::vector<target>> shards_;
  /// One more until all are sent.
  std::atomic<std::size_t> unanswered_{1};
};

}  // namespace

shard_call call_to_nobody(index_ptr index, std::uint32_t number) {
  error failure{errors::shard_unavailable, "shard [{}][{}] has no active copy", index->name,
                number};
  return {std::move(index), number, "", std::move(failure)};
}

void broadcast(const links& peers, const cluster_service& cluster,
               const std::vector<index_ptr>& indices, schema::ShardCommand::Reader command,
               bool only_primaries, callback<std::vector<shard_call>> next) {
  const state_ptr state = cluster.state();
  const auto all = std::make_shared<pending_broadcast>(cluster, std::move(next));
  for (const index_ptr& index : indices) {
    for (std::uint32_t number = 0; number < index->routing.shards; ++number)
      all->add_shard(*state, index, number, only_primaries, command.isRefresh());
  }
  all->send(peers, command);
}

}  // namespace troupe
