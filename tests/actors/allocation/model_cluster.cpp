#include "tests/actors/allocation/model_cluster.hpp"

#include <algorithm>
#include <stdexcept>

namespace troupe {
namespace {

void require(bool holds, const char* rule) {
  if (!holds)
    throw std::logic_error{rule};
}

bool is_in_sync(const shard_copy* copy) {
  return copy != nullptr && copy->state == copy_state::in_sync;
}

bool has_data(const shard_placement& shard) {
  return std::ranges::any_of(shard.copies,
                             [](const shard_copy& copy) { return is_in_sync(&copy); });
}

void check_change(const shard_placement& before, const shard_placement& after, bool is_report) {
  require(!has_data(before) || has_data(after), "the in-sync set never empties");
  require(after.primary_term >= before.primary_term, "terms never fall");
  require(after.primary.empty() || after.copy_on(after.primary) != nullptr, "a primary has a copy");
  require(after.primary.empty() || !has_data(after) || is_in_sync(after.copy_on(after.primary)),
          "a primary is in sync");
  require(after.successor.empty() ||
              (is_in_sync(after.copy_on(after.successor)) && after.successor != after.primary),
          "a successor is another copy in sync");
  for (const shard_copy& copy : after.copies) {
    const shard_copy* old = before.copy_on(copy.node);
    require(after.copy_on(copy.node) == &copy, "a node has one copy");
    require(is_report || !is_in_sync(&copy) || is_in_sync(old),
            "only a report puts a copy in sync");
    require(is_in_sync(&copy) || (old != nullptr && old->state == copy.state) ||
                copy.assignment > before.last_assignment,
            "a new state is a new assignment");
  }
}

bool is_skipped(std::mt19937* chance) {
  return chance != nullptr && (*chance)() % 2 == 0;
}

}  // namespace

model_cluster::model_cluster(int nodes, bool is_clustered) : is_clustered_(is_clustered) {
  for (int i = 0; i < nodes; ++i)
    add_node(std::string(1, static_cast<char>('a' + i)));
  settle();
}

void model_cluster::add_node(const std::string& id, std::string zone, bool holds_data) {
  member node;
  node.id = node.name = id;
  node.zone = std::move(zone);
  node.transport_address = "10.0.0." + std::to_string(state.members().size() + 1) + ":9300";
  node.holds_data = holds_data;
  state.put(std::make_shared<const member>(std::move(node)));
  restart(id);
}

void model_cluster::add_index(const std::string& name, int shards, int replicas) {
  index_state index;
  index.uuid = index.name = name;
  index.adopt_settings(settings{{{"index.number_of_shards", std::to_string(shards)},
                                 {"index.number_of_replicas", std::to_string(replicas)}}});
  state.put(std::make_shared<const index_state>(std::move(index)));
}

void model_cluster::set(const std::string& key, const std::string& value) {
  cluster_globals globals = state.globals();
  globals.settings.set(key, value);
  state.set_globals(std::move(globals));
}

void model_cluster::set(const std::string& index, const std::string& key,
                        const std::string& value) {
  change_index(index, [&](index_state& next) {
    next.settings.set(key, value);
    next.adopt_settings(next.settings);
  });
}

void model_cluster::set_closed(const std::string& index, bool is_closed) {
  change_index(index, [&](index_state& next) {
    next.times_opened += next.closed && !is_closed ? 1 : 0;
    next.closed = is_closed;
  });
}

void model_cluster::change_index(const std::string& name,
                                 const std::function<void(index_state&)>& change) {
  index_state next = *state.find(name);
  change(next);
  state.put(std::make_shared<const index_state>(std::move(next)));
}

void model_cluster::change_node(const std::string& id, const std::function<void(member&)>& change) {
  member next = *state.find_member(id);
  change(next);
  state.put(std::make_shared<const member>(std::move(next)));
}

void model_cluster::lose(const std::string& reporter, const std::string& lost) {
  change_node(reporter, [&](member& node) {
    if (node.is_live)
      node.lost.push_back({lost, state.find_member(lost)->run});
  });
}

void model_cluster::cut(const std::string& one, const std::string& other) {
  lose(one, other);
  lose(other, one);
}

void model_cluster::heal() {
  for (const auto& running : allocators_) {
    change_node(running.first, [&](member& node) {
      std::erase_if(node.lost, [&](const node_run& lost) { return allocators_.contains(lost.id); });
    });
  }
}

void model_cluster::kill(const std::string& id) {
  allocators_.erase(id);
  for (const auto& running : allocators_)
    lose(running.first, id);
}

void model_cluster::set_lease(const std::string& id, bool is_live) {
  change_node(id, [&](member& node) {
    node.is_live = is_live;
    node.lost.clear();
  });
}

void model_cluster::restart(const std::string& id) {
  change_node(id, [](member& node) { ++node.run; });
  set_lease(id, is_clustered_);
  allocators_.erase(id);
  allocators_.try_emplace(id);
  for (const member_ptr& other : std::vector{state.members()}) {
    if (!allocators_.contains(other->id))
      lose(id, other->id);
  }
}

void model_cluster::commit(const std::string& index, std::uint32_t number, shard_placement next,
                           bool is_report) {
  const shard_placement& before = shard(index, number);
  check_change(before, next, is_report);
  require(next != before, "a move changes something");
  require(!is_clustered_ || next.primary.empty() || next.primary_term > before.primary_term ||
              (next.primary == before.primary && next.granted == before.granted),
          "no two tenures share a term");
  for (const shard_copy& copy : next.copies)
    copies_made += before.copy_on(copy.node) == nullptr ? 1 : 0;
  const auto known = state.placements(index);
  index_placement all = known ? *known : index_placement{index, {}};
  all.shards.resize(state.find(index)->routing.shards);
  all.shards[number] = std::make_shared<const shard_placement>(std::move(next));
  state.put(std::make_shared<const index_placement>(std::move(all)));
}

bool model_cluster::plan(std::mt19937* chance) {
  bool has_work = false;
  review_at_.reset();
  for (auto& [id, own] : allocators_) {
    state.set_origin({{id, state.find_member(id)->run}, is_clustered_});
    allocation_plan planned = own.plan(state, now);
    if (planned.review_at) {
      require(*planned.review_at > now, "a review is in the future");
      review_at_ = std::min(review_at_.value_or(*planned.review_at), *planned.review_at);
    }
    has_work = has_work || planned.record || !planned.moves.empty();
    if (planned.record)
      state.set_allocation(*planned.record);
    for (shard_move& move : planned.moves) {
      if (!is_skipped(chance))
        commit(move.index_uuid, move.shard, std::move(move.next), false);
    }
  }
  return has_work;
}

bool model_cluster::report(copy_report::kind what, const std::string& index, std::uint32_t number,
                           const std::string& node) {
  const shard_placement& before = shard(index, number);
  auto next = after_report(
      state, before,
      {what, index, number, before.primary_term, node, before.copy_on(node)->assignment,
       state.tenure_of(*state.find(index), node), "no space left"});
  if (next)
    commit(index, number, std::move(*next), true);
  return next.has_value();
}

bool model_cluster::report_on(const index_state& index, std::uint32_t number) {
  using enum copy_report::kind;
  const shard_placement before = shard(index.uuid, number);
  if (index.closed || !allocators_.contains(before.primary) ||
      before.granted != state.tenure_of(index, before.primary))
    return false;
  const auto start = [&](const std::string& node) {
    return report(broken.contains(node) ? failed : started, index.uuid, number, node);
  };
  if (!state.is_active(index, *before.copy_on(before.primary)))
    return start(before.primary);
  bool has_changed = false;
  for (const shard_copy& copy : before.copies) {
    if (allocators_.contains(copy.node) && state.is_up(copy.node) && !state.is_active(index, copy))
      has_changed = start(copy.node) || has_changed;
  }
  return has_changed || (allocators_.contains(before.successor) &&
                         report(handed_over, index.uuid, number, before.successor));
}

bool model_cluster::report(std::mt19937* chance) {
  bool has_work = false;
  for (const index_ptr& index : state.indices()) {
    for (std::uint32_t number = 0; number < index->routing.shards; ++number)
      has_work = (!is_skipped(chance) && report_on(*index, number)) || has_work;
  }
  return has_work;
}

void model_cluster::settle() {
  for (int rounds = 0;; ++rounds) {
    require(rounds < 2000, "plans come to an end");
    const bool has_planned = plan();
    if (!report() && !has_planned)
      return;
  }
}

void model_cluster::run_for(std::chrono::nanoseconds time) {
  const auto end = now + time;
  for (settle(); review_at_ && *review_at_ <= end; settle())
    now = *review_at_;
  now = end;
}

std::string model_cluster::down() const {
  std::string ids;
  for (const node_run& node : state.allocation().down)
    ids += node.id;
  return ids;
}

bool model_cluster::is_green() const {
  for (const index_ptr& index : state.indices()) {
    for (std::uint32_t number = 0; number < index->routing.shards; ++number) {
      const shard_placement& placed = shard(index->uuid, number);
      const auto is_active = [&](const shard_copy& copy) { return state.is_active(*index, copy); };
      if (placed.copies.size() != index->replicas + 1 || !placed.successor.empty() ||
          placed.granted != state.tenure_of(*index, placed.primary) ||
          !std::ranges::all_of(placed.copies, is_active))
        return false;
    }
  }
  return true;
}

std::map<std::string, int> model_cluster::count(
    const std::function<bool(const index_state&, const shard_placement&, const shard_copy&)>&
        counts) const {
  std::map<std::string, int> totals;
  for (const auto& running : allocators_) {
    if (state.find_member(running.first)->holds_data)
      totals[running.first] = 0;
  }
  for (const index_ptr& index : state.indices()) {
    for (std::uint32_t number = 0; number < index->routing.shards; ++number) {
      const shard_placement& placed = shard(index->uuid, number);
      for (const shard_copy& copy : placed.copies) {
        if (counts(*index, placed, copy))
          ++totals[copy.node];
      }
    }
  }
  return totals;
}

std::map<std::string, int> model_cluster::copies(const std::string& index) const {
  return count([&](const index_state& each, const auto& /*shard*/, const auto& /*copy*/) {
    return index.empty() || each.name == index;
  });
}

std::map<std::string, int> model_cluster::primaries() const {
  return count([](const auto& /*index*/, const shard_placement& placed, const shard_copy& copy) {
    return copy.node == placed.primary;
  });
}

int spread(const std::map<std::string, int>& counts) {
  const auto [least, most] =
      std::ranges::minmax_element(counts, {}, [](const auto& entry) { return entry.second; });
  return most->second - least->second;
}

}  // namespace troupe
