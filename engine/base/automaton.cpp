#include "engine/base/automaton.hpp"

#include <algorithm>
#include <bit>

#include "engine/base/automaton/byte_edges.hpp"
#include "engine/base/automaton/letter_automaton.hpp"
#include "engine/base/automaton/pattern_syntax.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_bytes = std::size_t{32} << 20;
constexpr std::size_t longest_literal = 32'768;
constexpr int broad_fan_out = 8;
constexpr unsigned byte_values = 256;

using byte_set = std::array<std::uint64_t, 4>;

void add_bytes(byte_set& set, unsigned first, unsigned last) noexcept {
  for (unsigned word = first / 64; word <= last / 64; ++word) {
    const unsigned low = std::max(first, word * 64) % 64;
    const unsigned high = std::min(last, word * 64 + 63) % 64;
    set[word] |= ~std::uint64_t{0} << low & ~std::uint64_t{0} >> (63 - high);
  }
}

int size_of(const byte_set& set) noexcept {
  int size = 0;
  for (const std::uint64_t word : set)
    size += std::popcount(word);
  return size;
}

/// Over bytes: `text`, and then nothing or anything.
letter_automaton literal(std::string_view text, bool either_case, bool is_open) {
  if (text.size() > longest_literal)
    throw error{errors::too_complex, "A prefix or a term may have at most [{}] bytes",
                longest_literal};
  letter_automaton made;
  for (const char32_t byte : letters_of(text, true)) {
    const char32_t other = either_case ? other_case(byte) : byte;
    made.begin_state(letter_automaton::rejecting);
    made.lead(std::min(byte, other), made.state_count());
    if (other != byte)
      made.lead(std::max(byte, other), made.state_count());
  }
  made.begin_state(0, is_open ? made.state_count() : letter_automaton::dead);
  return made;
}

}  // namespace

automaton automaton::from_regexp(std::string_view pattern, const automaton_options& options) {
  expression_pool pool;
  return {pool.determinize(parse_regexp(pattern, options, pool), options.max_states), false};
}

automaton automaton::from_wildcard(std::string_view pattern, const automaton_options& options) {
  expression_pool pool;
  return {pool.determinize(parse_wildcard(pattern, options, pool), options.max_states), false};
}

automaton automaton::from_prefix(std::string_view prefix, const automaton_options& options) {
  return {literal(prefix, options.case_insensitive, true), true};
}

automaton automaton::from_text(std::string_view text, const automaton_options& options) {
  return {literal(text, options.case_insensitive, false), true};
}

automaton automaton::from_spelling(std::string_view word, const edit_limits& limits) {
  return {spelling_automaton(word, limits), limits.counts_bytes};
}

automaton::automaton(const letter_automaton& letters, bool letters_are_bytes) {
  const byte_edges spelled = spell_out(letters, letters_are_bytes);
  std::array<bool, byte_values + 1> begins_class{};
  for (const byte_edge& edge : spelled.edges)
    begins_class[edge.first] = begins_class[edge.last + 1] = true;
  for (unsigned byte = 1; byte < byte_values; ++byte)
    classes_[byte] = classes_[byte - 1] + (begins_class[byte] ? 1 : 0);
  class_count_ = classes_.back() + 1;

  const std::size_t bytes =
      spelled.state_count * (class_count_ * sizeof(state) + sizeof(state_facts));
  if (bytes > max_bytes)
    throw error{errors::too_complex, "The pattern's automaton would take more than [{}] bytes",
                max_bytes};
  weight_ = std::max(letters.effort, bytes / 1024);
  targets_.resize(spelled.state_count * class_count_);
  states_.resize(spelled.state_count);
  for (const byte_edge& edge : spelled.edges) {
    state* row = &targets_[edge.from * class_count_];
    std::fill(row + classes_[edge.first], row + classes_[edge.last] + 1, edge.to);
    add_bytes(states_[edge.from].live, edge.first, edge.last);
  }
  for (state at = 0; at < letters.state_count(); ++at)
    states_[at].edits = static_cast<std::int8_t>(letters.edits(at));

  if (is_accepting(letter_automaton::start) || next_byte(letter_automaton::start, 0))
    start_ = letter_automaton::start;
  is_broad_ = std::ranges::any_of(
      states_, [](const state_facts& each) { return size_of(each.live) >= broad_fan_out; });
  find_prefix();
}

void automaton::find_prefix() {
  state at = start_;
  while (!is_accepting(at) && size_of(states_[at].live) == 1) {
    prefix_ += next_byte(at, 0).value_or(0);
    at = step(at, prefix_.back());
  }
  const auto row = targets_.begin() + at * class_count_;
  is_prefix_ = is_accepting(at) && std::count(row, row + class_count_, at) == class_count_;
}

automaton::state automaton::run(state from, std::string_view text) const noexcept {
  for (std::size_t size = 0; size < text.size() && from != dead; ++size)
    from = step(from, text[size]);
  return from;
}

bool automaton::accepts(std::string_view text) const noexcept {
  return is_accepting(run(start_, text));
}

std::optional<std::size_t> automaton::longest_match(std::string_view text) const noexcept {
  std::optional<std::size_t> longest;
  state at = start_;
  for (std::size_t size = 0; at != dead; at = step(at, text[size++])) {
    if (is_accepting(at))
      longest = size;
    if (size == text.size())
      break;
  }
  return longest;
}

std::optional<char> automaton::next_byte(state from, unsigned least) const noexcept {
  for (; least < byte_values; least = (least / 64 + 1) * 64)
    if (const std::uint64_t rest = states_[from].live[least / 64] >> least % 64; rest != 0)
      return static_cast<char>(least + std::countr_zero(rest));
  return std::nullopt;
}

std::string automaton::ending(std::size_t most) const {
  constexpr int several = -1;
  std::array<int, byte_values> byte_of_class{};
  for (int byte = 0; byte < int{byte_values}; ++byte)
    byte_of_class[classes_[byte]] =
        byte > 0 && classes_[byte] == classes_[byte - 1] ? several : byte | 0x20;

  // Walks back from the accepting states for as long as only one byte leads into them.
  std::string found;
  std::vector<bool> reached(states_.size());
  for (state at = 0; at < states_.size(); ++at)
    reached[at] = is_accepting(at);
  while (found.size() < most && start_ != dead && !reached[start_]) {
    std::vector<bool> before(states_.size());
    int common = several;
    for (std::size_t cell = 0; cell < targets_.size(); ++cell) {
      if (!reached[targets_[cell]])
        continue;
      const int byte = byte_of_class[cell % class_count_];
      if (byte == several || (common != several && byte != common))
        return found;
      common = byte;
      before[cell / class_count_] = true;
    }
    found.insert(found.begin(), static_cast<char>(common));
    reached = std::move(before);
  }
  return found;
}

}  // namespace troupe
