#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

/// One step of a stemmer: the first rule that fits a word changes its end.
class suffix_rules {
public:
  struct rule {
    /// Only a word with more letters than this fits.
    std::size_t longer_than;
    /// Any of these, which have spaces between them.
    std::u32string_view suffixes;
    std::u32string_view replacement{};
  };

  /// Borrows the rules' texts.
  suffix_rules(std::initializer_list<rule> rules);

  /// False if none fits.
  bool operator()(std::u32string& word) const;

private:
  /// Each has one suffix.
  std::vector<rule> rules_;
};

/// Replaces each letter of `from`, which are not ASCII, by the letter at the same place in `to`.
void fold_letters(std::u32string& word, std::u32string_view from, std::u32string_view to) noexcept;

}  // namespace troupe
