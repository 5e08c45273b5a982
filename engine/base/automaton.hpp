#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

class letter_automaton;

struct automaton_options {
  /// For the letters of ASCII alone, as in Elasticsearch.
  bool case_insensitive = false;
  /// The optional operators of a regular expression, such as `COMPLEMENT|INTERVAL`.
  std::string_view flags = "ALL";
  std::uint32_t max_states = 10'000;
};

/// How far a spelling may stray from a word.
struct edit_limits {
  static constexpr std::uint32_t most_edits = 2;

  std::uint32_t max_edits = most_edits;
  /// How many of the first letters must be the word's own.
  std::uint32_t prefix_length = 0;
  /// Whether swapping two neighbours is one edit.
  bool transpositions = true;
  /// Whether a letter is a byte, and not a code point.
  bool counts_bytes = false;
};

/// A deterministic automaton over the bytes of UTF-8. Immutable; any thread may call. Making one
/// throws a 400 if the pattern is invalid or needs too many states.
class automaton {
public:
  using state = std::uint32_t;
  /// Nothing is accepted from this state. Something is from every other.
  static constexpr state dead = 0;

  /// In Lucene's syntax.
  [[nodiscard]] static automaton from_regexp(std::string_view pattern,
                                             const automaton_options& options = {});
  /// With `*`, `?` and `\`.
  [[nodiscard]] static automaton from_wildcard(std::string_view pattern,
                                               const automaton_options& options = {});
  [[nodiscard]] static automaton from_prefix(std::string_view prefix,
                                             const automaton_options& options = {});
  /// Accepts `text` alone, or in any case.
  [[nodiscard]] static automaton from_text(std::string_view text,
                                           const automaton_options& options = {});
  /// Accepts the spellings within a Levenshtein distance of `word`.
  [[nodiscard]] static automaton from_spelling(std::string_view word, const edit_limits& limits);

  [[nodiscard]] bool accepts(std::string_view text) const noexcept;
  /// The size of the longest first part of `text` that it accepts, if there is one.
  [[nodiscard]] std::optional<std::size_t> longest_match(std::string_view text) const noexcept;

  [[nodiscard]] state start() const noexcept { return start_; }
  [[nodiscard]] state step(state from, char byte) const noexcept {
    return targets_[from * class_count_ + classes_[static_cast<std::uint8_t>(byte)]];
  }
  [[nodiscard]] state run(state from, std::string_view text) const noexcept;
  [[nodiscard]] bool is_accepting(state at) const noexcept { return states_[at].edits >= 0; }
  /// For an accepting state: how far its texts are from the word of `from_spelling`. Otherwise 0.
  [[nodiscard]] std::uint32_t edits(state at) const noexcept {
    return static_cast<std::uint8_t>(states_[at].edits);
  }
  /// The least byte from `least` on that does not lead to `dead`.
  [[nodiscard]] std::optional<char> next_byte(state from, unsigned least) const noexcept;

  /// What all accepted texts begin with.
  [[nodiscard]] const std::string& prefix() const noexcept { return prefix_; }
  /// Whether it accepts just the texts that begin with `prefix()`.
  [[nodiscard]] bool is_prefix() const noexcept { return is_prefix_; }
  /// Up to `most` bytes that all accepted texts end in, but for the bit that is ASCII's case.
  [[nodiscard]] std::string ending(std::size_t most) const;
  /// Whether some state goes on with many bytes, so that many terms may have to be tried.
  [[nodiscard]] bool is_broad() const noexcept { return is_broad_; }

  [[nodiscard]] std::size_t state_count() const noexcept { return states_.size(); }
  /// About how many microseconds it took to make, or kilobytes it holds if that is more.
  [[nodiscard]] std::size_t weight() const noexcept { return weight_; }

private:
  struct state_facts {
    /// A bit for each byte that does not lead to `dead`.
    std::array<std::uint64_t, 4> live{};
    /// Negative unless the state accepts.
    std::int8_t edits = -1;
  };

  automaton(const letter_automaton& letters, bool letters_are_bytes);
  void find_prefix();

  /// Neighbouring bytes that no state tells apart share a class, and a column of `targets_`.
  std::array<std::uint8_t, 256> classes_{};
  std::uint32_t class_count_ = 0;
  std::vector<state> targets_;
  std::vector<state_facts> states_;
  state start_ = dead;
  std::string prefix_;
  bool is_prefix_ = false;
  bool is_broad_ = false;
  std::size_t weight_ = 0;
};

/// Throws a 400 unless `flags` is valid as `automaton_options::flags`.
void check_regexp_flags(std::string_view flags);
/// The flags that Lucene numbers so.
[[nodiscard]] std::string regexp_flags_of(std::int64_t bits);

}  // namespace troupe
