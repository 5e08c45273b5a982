#include <caf/actor_system.hpp>
#include <caf/event_based_actor.hpp>

#include "actors/jobs/figures.hpp"
#include "actors/protocol/figures.hpp"
#include "actors/runtime/actor.hpp"
#include "actors/runtime/links.hpp"

namespace troupe {
namespace {

using copy_key = cluster_figures::copy_key;

copy_key key_of(const listed_copy& copy) {
  return {copy.index->uuid, copy.shard, copy.node != nullptr ? copy.node->id : ""};
}

template <class Map, class Key>
const typename Map::mapped_type* find_in(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

copy_figures read_copy(schema::CopyFigures::Reader copy) {
  copy_figures result{{}, copy.getMaxSeqNo()};
  const auto stats = copy.getStats();
  for (unsigned i = 0; i < std::min(stats.size(), static_cast<unsigned>(shard_stat::count)); ++i)
    result.stats[static_cast<shard_stat>(i)] = stats[i];
  return result;
}

struct gathering {
  [[nodiscard]] wire<schema::FiguresRequest> question(const std::vector<copy_key>& copies) const {
    message_builder<schema::FiguresRequest> request;
    request->setWantsRecoveries(recoveries);
    request->setWantsMachine(machines);
    auto shards = request->initShards(static_cast<unsigned>(copies.size()));
    for (unsigned i = 0; i < shards.size(); ++i) {
      shards[i].setIndexUuid(std::get<0>(copies[i]));
      shards[i].setNumber(std::get<1>(copies[i]));
    }
    return std::move(request).finish();
  }

  void take(const std::string& node, outcome<wire<schema::NodeFigures>> answer) {
    const std::vector<copy_key>& copies = asked.at(node);
    const auto taken = attempt([&] {
      const auto measured = answer.value()->getCopies();
      for (unsigned i = 0; i < copies.size(); ++i) {
        if (measured[i].hasFailure())
          found.copy_failures.emplace(copies[i], read_failure(measured[i].getFailure()));
        else
          found.copies.emplace(copies[i], read_copy(measured[i]));
      }
      found.answers.emplace(node, answer.value());
    });
    if (!taken.ok()) {
      found.failures.emplace(node, taken.failure());
      for (const copy_key& copy : copies)
        found.copy_failures.emplace(copy, taken.failure());
    }
    finish_if_complete();
  }

  void finish_if_complete() {
    if (found.answers.size() + found.failures.size() == asked.size())
      next(std::move(found));
  }

  /// By node id.
  std::map<std::string, std::vector<copy_key>> asked;
  bool recoveries = false;
  bool machines = false;
  cluster_figures found;
  callback<cluster_figures> next;
};

}  // namespace

schema::NodeFigures::Reader cluster_figures::of(const member& node) const {
  const auto* answer = find_in(answers, node.id);
  return answer == nullptr ? schema::NodeFigures::Reader{} : **answer;
}

const copy_figures* cluster_figures::of(const listed_copy& copy) const {
  return find_in(copies, key_of(copy));
}

const error* cluster_figures::failure_of(const listed_copy& copy) const {
  return find_in(copy_failures, key_of(copy));
}

shard_stats cluster_figures::sum(std::span<const listed_copy> listed, bool only_primaries) const {
  shard_stats total;
  for (const listed_copy& copy : listed) {
    if (const copy_figures* own = of(copy); own != nullptr && (copy.is_primary || !only_primaries))
      total += own->stats;
  }
  return total;
}

void gather_figures(const node_context& context, const links& peers, const figures_wanted& wanted,
                    callback<cluster_figures> next) {
  const auto all = std::make_shared<gathering>();
  all->recoveries = wanted.recoveries;
  all->machines = wanted.machines;
  all->next = std::move(next);
  for (const member_ptr& node : wanted.nodes)
    all->asked.try_emplace(node->id);
  for (const listed_copy& copy : wanted.copies) {
    if (copy.serves() && !copy.index->closed)
      all->asked[copy.node->id].push_back(key_of(copy));
  }
  if (all->asked.empty()) {
    all->finish_if_complete();
    return;
  }
  // It has no behaviour, so it ends with its last request.
  context.system.spawn<caf::hidden>([all, &peers](caf::event_based_actor* self) {
    prepare_actor(self);
    for (const auto& entry : all->asked) {
      ask_from(self, peers.to<figures_actor>(entry.first), caf::duration{figures_patience},
               all->question(entry.second),
               [all, node = entry.first](outcome<wire<schema::NodeFigures>> answer) {
                 all->take(node, std::move(answer));
               });
    }
  });
}

}  // namespace troupe
