#include "actors/search/shard_table.hpp"

#include <utility>

namespace troupe {

shard_table::shard_table(const search_scope& scope, std::uint64_t owner)
    : scope_(scope), owner_(owner), shards_(scope.shards.size()), lines_(scope.nodes.size()) {}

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
  for (std::size_t node = 0; node < lines_.size(); ++node) {
    line& queue = lines_[node];
    if (queue.next == queue.slots.size() || !has_room(node))
      continue;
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

std::size_t shard_table::unanswered() const noexcept {
  std::size_t count = 0;
  for (const line& queue : lines_)
    count += queue.unanswered();
  return count;
}

bool shard_table::has_others_unanswered() const noexcept {
  return unanswered() > 1;
}

bool shard_table::round_is_over() const noexcept {
  return unanswered() == 0;
}

void shard_table::mark(std::uint32_t slot, shard_state next) {
  line& queue = lines_[node_of(slot)];
  const shard_state previous = std::exchange(shards_[slot].state, next);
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
  if (shards_[slot].copy + 1 == scope_.shards[slot].copies.size())
    return;
  ++shards_[slot].copy;
  mark(slot, shard_state::waiting);
}

void shard_table::fail(std::uint32_t slot, error cause) {
  shards_[slot].failure = std::make_unique<error>(std::move(cause));
  mark(slot, shard_state::failed);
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
  shard_tally counted{.total = shards_.size()};
  for (std::uint32_t slot = 0; slot < shards_.size(); ++slot) {
    if (state(slot) == shard_state::skipped)
      ++counted.skipped;
    if (state(slot) != shard_state::failed)
      continue;
    const search_scope::shard& failed = scope_.shards[slot];
    const search_scope::index& index = scope_.indices[failed.index];
    error cause = *shards_[slot].failure;
    if (cause.is(errors::query_shard) && cause.details().empty())
      cause = std::move(cause).with("index", index.name);
    if (cause.is(errors::query_shard))
      cause = std::move(cause).with("index_uuid", index.uuid);
    counted.failures.push_back(
        {index.name, failed.number, scope_.nodes[node_of(slot)].id, std::move(cause)});
  }
  return counted;
}

}  // namespace troupe
