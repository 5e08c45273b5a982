#pragma once

#include <bitset>
#include <cstdint>
#include <string>
#include <string_view>

namespace troupe {

/// Some classes of Unicode, and some single characters.
class character_set {
public:
  /// `letter`, `digit`, `whitespace`, `punctuation`, `symbol`, or Java's name of a general
  /// category, such as `currency_symbol`. False for any other name.
  bool add_class(std::string_view name);
  void add_characters(std::string_view characters);

  [[nodiscard]] bool contains(char32_t code_point) const noexcept {
    return code_point < ascii_.size() ? ascii_[code_point] : look_up(code_point);
  }

private:
  [[nodiscard]] bool look_up(char32_t code_point) const noexcept;
  void remember_ascii() noexcept;

  /// ICU's mask.
  std::uint32_t categories_ = 0;
  bool has_white_space_ = false;
  /// Sorted.
  std::u32string characters_;
  std::bitset<128> ascii_;
};

}  // namespace troupe
