#include "engine/search/positions/phrase_counter.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <string_view>

#include "engine/search/positions/work_limit.hpp"

namespace troupe {

phrase_counter::phrase_counter(const phrase_query& phrase) : slop_(phrase.slop) {
  std::map<std::string_view, std::size_t> first_slots;
  for (const phrase_term& each : phrase.terms) {
    const std::int64_t distance = each.position - phrase.terms.front().position;
    if (slots_.empty() || slots_.back().offset != distance)
      slots_.push_back({distance, slots_.size()});
    const std::size_t own = slots_.back().family;
    const std::size_t other =
        slots_[first_slots.try_emplace(each.term, slots_.size() - 1).first->second].family;
    if (other == own)
      continue;
    has_relatives_ = true;
    for (slot& member : slots_)
      member.family = member.family == own ? other : member.family;
  }
  if (slots_.size() == 1)
    slop_ = 0;
}

std::optional<float> phrase_counter::most_per_position(std::size_t index) const noexcept {
  if (slop_ == 0)
    return index == 0 ? std::optional{1.0F} : std::nullopt;
  // Of two slots, a position is once ahead and once behind, and at most one of those is exact.
  return slots_.size() == 2 && !has_relatives_ ? std::optional{1.5F} : std::nullopt;
}

float phrase_counter::count(work_limit& limit) {
  return slop_ == 0 ? count_exact(limit) : count_sloppy(limit);
}

float phrase_counter::count_exact(work_limit& limit) const {
  limit.compare(slots_.size() * slots_.front().positions.size());
  const auto begins_at = [this](std::uint32_t start) {
    return std::all_of(slots_.begin() + 1, slots_.end(), [start](const slot& each) {
      return std::binary_search(each.positions.begin(), each.positions.end(), start + each.offset);
    });
  };
  const std::vector<std::uint32_t>& starts = slots_.front().positions;
  return static_cast<float>(std::count_if(starts.begin(), starts.end(), begins_at));
}

bool phrase_counter::advance(slot& moved) noexcept {
  if (moved.at + 1 == moved.positions.size())
    return false;
  ++moved.at;
  front_ = std::max(front_, moved.start());
  return true;
}

phrase_counter::slot* phrase_counter::must_yield(slot& one, work_limit& limit) {
  if (!has_relatives_)
    return nullptr;
  limit.compare(slots_.size());
  for (slot& other : slots_)
    if (&other != &one && other.family == one.family && other.position() == one.position())
      return other.offset > one.offset ? &other : &one;
  return nullptr;
}

bool phrase_counter::take_first_positions(work_limit& limit) {
  front_ = std::numeric_limits<std::int64_t>::min();
  for (slot& each : slots_) {
    each.at = 0;
    front_ = std::max(front_, each.start());
  }
  for (slot& each : slots_)
    while (slot* later = must_yield(each, limit))
      if (!advance(*later))
        return false;
  return true;
}

bool phrase_counter::advance_past_relatives(slot& moved, work_limit& limit) {
  for (slot* next = &moved; next != nullptr; next = must_yield(*next, limit))
    if (!advance(*next))
      return false;
  return true;
}

float phrase_counter::count_sloppy(work_limit& limit) {
  float frequency = 0;
  for (bool has_more = take_first_positions(limit); has_more;) {
    limit.compare(slots_.size());
    slot* last = &slots_.front();
    std::int64_t next_to_last = std::numeric_limits<std::int64_t>::max();
    for (slot& each : std::span{slots_}.subspan(1)) {
      next_to_last = std::min(next_to_last, std::max(each.start(), last->start()));
      last = each.start() < last->start() ? &each : last;
    }
    std::int64_t moves = front_ - last->start();
    while ((has_more = advance_past_relatives(*last, limit)) && last->start() <= next_to_last)
      moves = std::min(moves, front_ - last->start());
    if (moves <= slop_)
      frequency += 1 / (1 + static_cast<float>(moves));
  }
  return frequency;
}

}  // namespace troupe
