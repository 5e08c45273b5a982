#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "engine/base/automaton.hpp"
#include "engine/base/automaton/letter_automaton.hpp"

namespace troupe {
namespace {

using state = letter_automaton::state;

constexpr std::size_t longest_word = 1000;
/// Alignments lie within two edits either side of the diagonal, and a swap looks one letter ahead.
constexpr std::size_t window = 2 * edit_limits::most_edits + 2;
constexpr std::size_t states_per_microsecond = 8;

/// The ways in which a text can be aligned with first parts of the word. Bit `i` of a row stands
/// for the first `base + i` letters.
struct alignments {
  [[nodiscard]] std::uint64_t key() const noexcept {
    std::uint64_t packed = base;
    for (const std::uint8_t row : {within[0], within[1], within[2], swapping[1], swapping[2]})
      packed = packed << 8 | row;
    return packed;
  }

  std::uint32_t base = 0;
  /// Those that take at most so many edits.
  std::array<std::uint8_t, edit_limits::most_edits + 1> within{};
  /// Those that will, if the next letter completes a swap.
  std::array<std::uint8_t, edit_limits::most_edits + 1> swapping{};
};

/// Makes a state for each set of alignments that some text leads to.
class spelling_builder {
public:
  spelling_builder(std::u32string_view word, const edit_limits& limits, letter_automaton& out)
      : word_(word),
        most_(limits.max_edits),
        swaps_(limits.transpositions),
        out_(out),
        first_state_(out.state_count()) {}

  void build() {
    alignments first;
    for (std::size_t edits = 0; edits <= most_; ++edits)
      first.within[edits] = ((2U << edits) - 1) & inside_word(0);
    number_of(first);
    for (std::size_t done = 0; done < found_.size();)
      add_state(found_[done++]);
  }

private:
  [[nodiscard]] unsigned inside_word(std::size_t base) const noexcept {
    return (2U << std::min(word_.size() - base, window + 1)) - 1;
  }

  [[nodiscard]] int edits_to_end(const alignments& from) const noexcept {
    const std::size_t left = word_.size() - from.base;
    for (std::size_t edits = 0; edits <= most_ && left < window; ++edits)
      if ((from.within[edits] >> left & 1) != 0)
        return static_cast<int>(edits);
    return letter_automaton::rejecting;
  }

  /// `equal` has a bit for each letter of the word, from `base` on, that is the one being read.
  [[nodiscard]] alignments after(const alignments& from, unsigned equal) const noexcept {
    alignments to;
    for (std::size_t edits = 0; edits <= most_; ++edits) {
      unsigned row = (from.within[edits] & equal) << 1;
      if (edits > 0) {
        const unsigned inserted = from.within[edits - 1];
        const unsigned replaced = inserted << 1;
        const unsigned deleted = to.within[edits - 1] << 1;
        const unsigned swapped = (from.swapping[edits] & equal) << 2;
        row |= to.within[edits - 1] | inserted | replaced | deleted | swapped;
        to.swapping[edits] = swaps_ ? inserted & equal >> 1 : 0;
      }
      to.within[edits] = row & inside_word(from.base);
    }
    const int passed = to.within[most_] == 0 ? 0 : std::countr_zero(to.within[most_]);
    to.base = from.base + passed;
    for (std::size_t edits = 0; edits <= most_; ++edits) {
      to.within[edits] >>= passed;
      to.swapping[edits] >>= passed;
    }
    return to;
  }

  state number_of(const alignments& reached) {
    if (reached.within[most_] == 0)
      return letter_automaton::dead;
    const auto [entry, added] =
        numbers_.try_emplace(reached.key(), first_state_ + static_cast<state>(found_.size()));
    if (added)
      found_.push_back(reached);
    return entry->second;
  }

  void add_state(alignments from) {
    const std::u32string_view near = word_.substr(from.base, window);
    std::array<char32_t, window> letters;
    letters.fill(letter_end);
    std::ranges::copy(near, letters.begin());
    std::ranges::sort(letters);

    const alignments otherwise = after(from, 0);
    out_.begin_state(edits_to_end(from), number_of(otherwise));
    for (std::size_t place = 0; place < near.size(); ++place) {
      if (place > 0 && letters[place] == letters[place - 1])
        continue;
      unsigned equal = 0;
      for (std::size_t bit = 0; bit < near.size(); ++bit)
        equal |= (near[bit] == letters[place] ? 1U : 0U) << bit;
      if (const alignments to = after(from, equal); to.key() != otherwise.key())
        out_.lead(letters[place], number_of(to));
    }
  }

  std::u32string_view word_;
  std::size_t most_;
  bool swaps_;
  letter_automaton& out_;
  state first_state_;
  std::vector<alignments> found_;
  absl::flat_hash_map<std::uint64_t, state> numbers_;
};

}  // namespace

letter_automaton spelling_automaton(std::string_view word, const edit_limits& limits) {
  if (limits.max_edits > edit_limits::most_edits)
    throw error{errors::illegal_argument, "maxEdits must be between 0 and {}",
                edit_limits::most_edits};
  const std::u32string letters = letters_of(word, limits.counts_bytes);
  const std::size_t exact = std::min<std::size_t>(limits.prefix_length, letters.size());
  if (letters.size() > longest_word)
    throw error{errors::too_complex, "Term too complex: a fuzzy term may have at most [{}] letters",
                longest_word};
  letter_automaton made;
  for (std::size_t place = 0; place < exact; ++place) {
    made.begin_state(letter_automaton::rejecting);
    made.lead(letters[place], made.state_count());
  }
  spelling_builder{std::u32string_view{letters}.substr(exact), limits, made}.build();
  made.effort = made.state_count() / states_per_microsecond;
  return made;
}

}  // namespace troupe
