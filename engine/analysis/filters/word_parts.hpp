#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace troupe {

struct stage_definition;

/// A run of letters or digits inside a term.
struct word_part {
  static constexpr std::uint8_t lower = 1;
  static constexpr std::uint8_t upper = 2;
  static constexpr std::uint8_t letter = lower | upper;
  static constexpr std::uint8_t digit = 4;
  static constexpr std::uint8_t delimiter = 8;

  std::size_t start;
  std::size_t end;
  /// `letter`, `digit` or both.
  std::uint8_t kind;
};

/// Splits a term at delimiters, and where case or digits change, as `word_delimiter` is told to.
class word_splitter {
public:
  explicit word_splitter(const stage_definition& definition);

  /// Replaces what `parts` holds.
  void split(std::string_view term, std::vector<word_part>& parts) const;

private:
  /// The kind of the character at `offset`, which it moves past.
  [[nodiscard]] std::uint8_t next_kind(std::string_view term, std::size_t& offset) const;
  [[nodiscard]] bool breaks_between(std::uint8_t before, std::uint8_t after) const noexcept;
  [[nodiscard]] bool begins_with_possessive(std::string_view rest) const;

  std::array<std::uint8_t, 256> latin_kinds_{};
  /// The rest of `type_table`.
  std::map<char32_t, std::uint8_t> chosen_kinds_;
  bool splits_on_case_;
  bool splits_on_digits_;
  bool drops_possessive_;
};

}  // namespace troupe
