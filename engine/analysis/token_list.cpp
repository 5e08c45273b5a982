#include "engine/analysis/token_list.hpp"

#include <array>

namespace troupe {

std::string_view name_of(token_type type) noexcept {
  constexpr std::array<std::string_view, 9> names{
      "word",       "<ALPHANUM>", "<NUM>",  "<SOUTHEAST_ASIAN>", "<IDEOGRAPHIC>", "<HIRAGANA>",
      "<KATAKANA>", "<HANGUL>",   "<EMOJI>"};
  return names[static_cast<std::size_t>(type)];
}

}  // namespace troupe
