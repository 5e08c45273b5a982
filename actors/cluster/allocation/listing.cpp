#include "actors/cluster/allocation/listing.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <tuple>

#include "engine/base/error.hpp"

namespace troupe {
namespace {

constexpr std::array<std::string_view, 3> status_names{"green", "yellow", "red"};

/// A closed index may ask for any number of replicas.
constexpr std::size_t most_listed = 1024;

copy_phase phase_of(const cluster_state& state, const index_state& index,
                    const shard_placement& shard, const shard_copy& copy) {
  if (state.is_active(index, copy))
    return copy_phase::started;
  if (!state.is_up(copy.node) || copy.state == copy_state::absent ||
      copy.state == copy_state::failed)
    return copy_phase::unassigned;
  if (index.closed)
    return copy.state == copy_state::in_sync ? copy_phase::started : copy_phase::unassigned;
  const bool rests =
      copy.state == copy_state::in_sync && !copy.failure.empty() && copy.node != shard.primary;
  return rests ? copy_phase::unassigned : copy_phase::initializing;
}

/// Makes one entry of a copy that is leaving and its replacement, which is the last that stays.
void join_move(std::vector<listed_copy>& copies, const shard_placement& shard) {
  const auto is_leaving = [](const listed_copy& each) { return each.copy->is_leaving; };
  const auto leaving = std::ranges::find_if(copies, is_leaving);
  const auto last_staying = std::find_if_not(copies.rbegin(), copies.rend(), is_leaving);
  if (leaving == copies.end() || last_staying == copies.rend())
    return;
  const auto arriving = std::prev(last_staying.base());
  if (arriving->copy->node == shard.primary ||
      (!leaving->serves() && leaving->copy->node != shard.primary)) {
    copies.erase(leaving);
    return;
  }
  if (leaving->serves() && !leaving->index->closed && arriving->node != nullptr) {
    leaving->phase = copy_phase::relocating;
    leaving->moving_to = arriving->node;
  }
  copies.erase(arriving);
}

}  // namespace

std::string_view listed_copy::phase_name() const noexcept {
  constexpr std::array<std::string_view, 4> names{"STARTED", "RELOCATING", "INITIALIZING",
                                                  "UNASSIGNED"};
  return names[static_cast<std::size_t>(phase)];
}

std::string_view listed_copy::unassigned_reason() const noexcept {
  if (phase != copy_phase::unassigned)
    return {};
  if (index->closed)
    return "INDEX_CLOSED";
  if (copy == nullptr)
    return is_primary ? "INDEX_CREATED" : "REPLICA_ADDED";
  return copy->failure.empty() || copy->state == copy_state::absent ? "NODE_LEFT"
                                                                    : "ALLOCATION_FAILED";
}

std::vector<listed_copy> list_copies(const cluster_state& state, const index_state& index,
                                     std::uint32_t shard) {
  const shard_placement& placement = state.placement(index.uuid, shard);
  std::vector<listed_copy> copies;
  for (const shard_copy& copy : placement.copies) {
    copies.push_back({&index, shard, &copy, phase_of(state, index, placement, copy)});
    if (copies.back().phase != copy_phase::unassigned)
      copies.back().node = state.find_member(copy.node).get();
  }
  join_move(copies, placement);
  // If the primary is lost, the copy that is about to be promoted stands for it.
  const auto primary = std::ranges::min_element(copies, {}, [&](const listed_copy& each) {
    return std::tuple{!each.serves(), each.copy->node != placement.primary,
                      each.copy->state != copy_state::in_sync};
  });
  if (primary != copies.end())
    std::rotate(copies.begin(), primary, std::next(primary));
  copies.resize(std::max(copies.size(), std::min(index.replicas + std::size_t{1}, most_listed)),
                {&index, shard});
  copies.front().is_primary = true;
  // A single node does not place a closed index again after a restart.
  if (index.closed && !state.origin().is_clustered) {
    copies.front().phase = copy_phase::started;
    copies.front().node = state.find_member(state.own_id()).get();
  }
  return copies;
}

std::vector<listed_copy> list_copies(const cluster_state& state,
                                     const std::vector<index_ptr>& indices) {
  std::vector<listed_copy> copies;
  for (const index_ptr& index : indices) {
    for (std::uint32_t shard = 0; shard < index->routing.shards; ++shard)
      std::ranges::copy(list_copies(state, *index, shard), std::back_inserter(copies));
  }
  return copies;
}

std::string_view name_of(health_status status) noexcept {
  return status_names[static_cast<std::size_t>(status)];
}

health_status parse_health_status(std::string_view name) {
  const auto* const found = std::ranges::find(status_names, name);
  if (found == status_names.end())
    throw error(errors::illegal_argument, "unknown cluster health status [{}]", name);
  return static_cast<health_status>(found - status_names.begin());
}

void shard_counts::add(const cluster_state& state, const index_state& index, std::uint32_t shard) {
  const std::vector<listed_copy> copies = list_copies(state, index, shard);
  for (const listed_copy& each : copies) {
    active += each.serves() ? 1 : 0;
    relocating += each.phase == copy_phase::relocating ? 1 : 0;
    initializing += each.phase == copy_phase::initializing ? 1 : 0;
    unassigned += each.phase == copy_phase::unassigned ? 1 : 0;
    delayed += each.copy != nullptr && each.copy->state == copy_state::absent ? 1 : 0;
    if (!each.serves())
      status = std::max(status, health_status::yellow);
  }
  unassigned += std::max<std::int64_t>(std::int64_t{index.replicas} + 1 - std::ssize(copies), 0);
  const listed_copy& primary = copies.front();
  active_primaries += primary.serves() ? 1 : 0;
  unassigned_primaries += primary.phase == copy_phase::unassigned ? 1 : 0;
  // A shard that is being created lacks no data. On a single node, one that reopens looks the same.
  const bool is_being_created = primary.phase == copy_phase::initializing &&
                                primary.copy->state == copy_state::recovering &&
                                primary.copy->failures == 0 && state.origin().is_clustered;
  if (!primary.serves() && !is_being_created)
    status = health_status::red;
}

void shard_counts::add(const cluster_state& state, const index_state& index) {
  for (std::uint32_t shard = 0; shard < index.routing.shards; ++shard)
    add(state, index, shard);
}

double shard_counts::active_percent() const noexcept {
  const std::int64_t copies = active + initializing + unassigned;
  return copies == 0 ? 100.0 : 100.0 * static_cast<double>(active) / static_cast<double>(copies);
}

bool is_present(const cluster_state& state, const member& node) {
  return state.origin().is_clustered ? node.is_live && state.is_up(node.id)
                                     : node.id == state.own_id();
}

}  // namespace troupe
