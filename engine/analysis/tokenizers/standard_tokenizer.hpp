#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "engine/analysis/token_list.hpp"

namespace troupe {

struct word_match {
  /// In bytes. If there is no token, that of the first character.
  std::size_t size = 0;
  std::optional<token_type> type{};
};

/// The longest token within `max_length` UTF-16 code units that begins `text`, which is not empty.
[[nodiscard]] word_match match_word(std::string_view text, std::size_t max_length);

/// The standard tokenizer's general path: adds the tokens of `text` from `offset` on.
void scan_words(std::string_view text, std::size_t offset, std::size_t max_length, token_list& out);

}  // namespace troupe
