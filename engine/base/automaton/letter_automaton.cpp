#include "engine/base/automaton/letter_automaton.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/utf8.hpp"

namespace troupe {

char32_t next_letter(std::string_view text, std::size_t& offset) noexcept {
  constexpr char32_t last_code_point = 0x10'FFFF;
  return std::min(next_code_point(text, offset), last_code_point);
}

std::u32string letters_of(std::string_view text, bool as_bytes) {
  std::u32string letters;
  letters.reserve(text.size());
  for (std::size_t offset = 0; offset < text.size();) {
    if (as_bytes)
      letters += static_cast<std::uint8_t>(text[offset++]);
    else
      letters += next_letter(text, offset);
  }
  return letters;
}

void letter_automaton::begin_state(int edits, state otherwise) {
  edits_.push_back(static_cast<std::int8_t>(edits));
  first_edges_.push_back(edges_.size());
  edges_.push_back({0, otherwise});
}

void letter_automaton::lead_from(char32_t from, state to) {
  if (edges_.back().from == from)
    edges_.pop_back();
  if (edges_.size() == first_edges_.back() || edges_.back().to != to)
    edges_.push_back({from, to});
}

void letter_automaton::lead(char32_t letter, state to) {
  const state otherwise = edges_.back().to;
  lead_from(letter, to);
  lead_from(letter + 1, otherwise);
}

std::span<const letter_automaton::edge> letter_automaton::edges(state from) const noexcept {
  const std::size_t end = from + 1 == state_count() ? edges_.size() : first_edges_[from + 1];
  return std::span{edges_}.first(end).subspan(first_edges_[from]);
}

void letter_automaton::drop_hopeless() {
  std::vector<std::pair<state, state>> backward;
  std::vector<bool> hopeful(state_count());
  std::vector<state> waiting;
  for (state from = start; from < state_count(); ++from) {
    for (const edge& each : edges(from))
      if (each.to != dead)
        backward.emplace_back(each.to, from);
    if (edits_[from] != rejecting) {
      hopeful[from] = true;
      waiting.push_back(from);
    }
  }
  std::ranges::sort(backward);
  while (!waiting.empty()) {
    const state to = waiting.back();
    waiting.pop_back();
    auto at = std::ranges::lower_bound(backward, std::pair{to, dead});
    for (; at != backward.end() && at->first == to; ++at) {
      if (!hopeful[at->second])
        waiting.push_back(at->second);
      hopeful[at->second] = true;
    }
  }
  for (edge& each : edges_)
    each.to = hopeful[each.to] ? each.to : dead;
}

}  // namespace troupe
