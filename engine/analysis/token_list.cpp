#include "engine/analysis/token_list.hpp"

#include <algorithm>
#include <array>

namespace troupe {

std::string_view name_of(token_type type) noexcept {
  constexpr auto names = std::to_array<std::string_view>(
      {"word", "<ALPHANUM>", "<NUM>", "<SOUTHEAST_ASIAN>", "<IDEOGRAPHIC>", "<HIRAGANA>",
       "<KATAKANA>", "<HANGUL>", "<EMOJI>", "<URL>", "<EMAIL>", "<SINGLE>", "<DOUBLE>", "shingle",
       "SYNONYM", "gram", "fingerprint"});
  return names[static_cast<std::size_t>(type)];
}

bool token_list::is_graph() const noexcept {
  return !has_overlapping_grams &&
         std::ranges::any_of(tokens, [](const token& each) { return each.position_length > 1; });
}

}  // namespace troupe
