#include "engine/analysis/languages/suffix_rules.hpp"

#include <algorithm>

namespace troupe {

suffix_rules::suffix_rules(std::initializer_list<rule> rules) {
  for (const rule& each : rules) {
    for (std::u32string_view rest = each.suffixes; !rest.empty();) {
      const std::u32string_view suffix = rest.substr(0, rest.find(U' '));
      rules_.push_back({each.longer_than, suffix, each.replacement});
      rest.remove_prefix(std::min(rest.size(), suffix.size() + 1));
    }
  }
}

bool suffix_rules::operator()(std::u32string& word) const {
  for (const rule& each : rules_) {
    if (word.size() > each.longer_than && word.back() == each.suffixes.back() &&
        word.ends_with(each.suffixes)) {
      word.replace(word.size() - each.suffixes.size(), each.suffixes.size(), each.replacement);
      return true;
    }
  }
  return false;
}

void fold_letters(std::u32string& word, std::u32string_view from, std::u32string_view to) noexcept {
  for (char32_t& letter : word) {
    const std::size_t found = letter < 0x80 ? std::u32string_view::npos : from.find(letter);
    if (found != std::u32string_view::npos)
      letter = to[found];
  }
}

}  // namespace troupe
