#include "actors/search/shard_table.hpp"

#include <utility>

#include "actors/search/failures.hpp"

namespace troupe {
namespace {

bool is_unanswered(shard_state state) noexcept {
  return state == shard_state::waiting || state == shard_state::asked ||
         state == shard_state::deferred;
}

}  // namespace

shard_table::shard_table(const search_scope& scope, std::uint64_t owner)
    : scope_(scope), owner_(owner), shards_(scope.shards.size()), lines_(scope.nodes.size()) {
  for (std::uint32_t slot = 0; slot < shards_.size(); ++slot) {
    if (const auto& absence = scope.shards[slot].absence) {
      shards_[slot].state = shard_state::failed;
      shards_[slot].may_recover = absence->is_opening;
      shards_[slot].failure = std::make_unique<error>(absence->cause);
    }
  }
}

std::vector<std::uint32_t> shard_table::slots_in(shard_state wanted) const {
  std::vector<std::uint32_t> slots;
  for (std::uint32_t slot = 0; slot < shards_.size(); ++slot)
    if (shards_[slot].state == wanted)
      slots.push_back(slot);
  return slots;
}

void shard_table::begin_round(std::span<const std::uint32_t> slots, request_limits limits) {
  limits_ = limits;
  for (const std::uint32_t slot : slots)
    mark(slot, shard_state::waiting);
}

std::optional<std::uint32_t> shard_table::take_next() {
  while (!stirred_.empty()) {
    const std::uint32_t node = stirred_.back();
    line& queue = lines_[node];
    if (queue.next == queue.slots.size() || !has_room(node)) {
      queue.is_stirred = false;
      stirred_.pop_back();
      continue;
    }
    const std::uint32_t slot = queue.slots[queue.next++];
    mark(slot, shard_state::asked);
    if (!pin(slot))
      pin(slot) = view_pin{scope_.nodes[node].reader, owner_, slot};
    return slot;
  }
  return std::nullopt;
}

bool shard_table::has_room(std::size_t node) const noexcept {
  const line& queue = lines_[node];
  if (queue.asked + queue.deferred >= limits_.in_flight)
    return false;
  if (scope_.nodes[node].is_local && limits_.local_cores)
    return queue.asked == 0 && queue.deferred < *limits_.local_cores;
  return true;
}

void shard_table::mark(std::uint32_t slot, shard_state next) {
  line& queue = lines_[node_of(slot)];
  if (!std::exchange(queue.is_stirred, true))
    stirred_.push_back(node_of(slot));
  const shard_state previous = std::exchange(shards_[slot].state, next);
  unanswered_ -= is_unanswered(previous) ? 1 : 0;
  unanswered_ += is_unanswered(next) ? 1 : 0;
  if (previous == shard_state::asked)
    --queue.asked;
  else if (previous == shard_state::deferred)
    --queue.deferred;

  if (next == shard_state::waiting)
    queue.slots.push_back(slot);
  else if (next == shard_state::asked)
    ++queue.asked;
  else if (next == shard_state::deferred)
    ++queue.deferred;
  else if (next != shard_state::ready)
    pin(slot).release();
}

void shard_table::try_next_copy(std::uint32_t slot, error cause) {
  fail(slot, std::move(cause));
  if (cure_for(slot) != remedy::other_copy)
    return;
  ++shards_[slot].copy;
  mark(slot, shard_state::waiting);
}

void shard_table::fail(std::uint32_t slot, error cause) {
  shards_[slot].may_recover = shards_[slot].may_recover || is_passing(cause);
  shards_[slot].failure = std::make_unique<error>(std::move(cause));
  mark(slot, shard_state::failed);
}

remedy shard_table::cure_for(std::uint32_t slot) const {
  const shard& failed = shards_[slot];
  if (is_clients_error(*failed.failure))
    return remedy::none;
  if (failed.copy + 1 < scope_.shards[slot].copies.size())
    return remedy::other_copy;
  return failed.may_recover ? remedy::time : remedy::none;
}

std::uint32_t shard_table::node_of(std::uint32_t slot) const {
  return scope_.shards[slot].copies[shards_[slot].copy];
}

std::vector<view_pin> shard_table::take_pins() {
  std::vector<view_pin> pins;
  pins.reserve(shards_.size());
  for (shard& entry : shards_)
    pins.push_back(std::move(entry.pin));
  return pins;
}

shard_tally shard_table::tally() const {
  shard_tally counted;
  for (std::uint32_t slot = 0; slot < shards_.size(); ++slot)
    count(slot, counted);
  return counted;
}

std::vector<cluster_tally> shard_table::tally_clusters() const {
  std::vector<cluster_tally> clusters = scope_.clusters;
  for (std::uint32_t slot = 0; !clusters.empty() && slot < shards_.size(); ++slot) {
    cluster_tally& cluster = clusters[scope_.index_of(slot).cluster];
    cluster.timed_out = cluster.timed_out || shards_[slot].timed_out;
    count(slot, cluster.shards);
  }
  return clusters;
}

void shard_table::count(std::uint32_t slot, shard_tally& into) const {
  ++into.total;
  if (state(slot) == shard_state::skipped)
    ++into.skipped;
  if (state(slot) != shard_state::failed)
    return;
  const search_scope::shard& failed = scope_.shards[slot];
  const search_scope::index& index = scope_.index_of(slot);
  error cause = *shards_[slot].failure;
  if (cause.is(errors::query_shard) && cause.details().empty())
    cause = std::move(cause).with("index", index.name);
  if (cause.is(errors::query_shard))
    cause = std::move(cause).with("index_uuid", index.uuid);
  const bool is_excused =
      !scope_.clusters.empty() && scope_.clusters[index.cluster].skip_unavailable;
  into.failures.push_back({index.name, failed.number, failed.copies.empty() ? "" : node(slot).id,
                           std::move(cause), cure_for(slot), is_excused});
}

}  // namespace troupe
