#pragma once

#include <cstddef>
#include <string_view>

#include "engine/analysis/token_list.hpp"

namespace troupe {

/// The standard tokenizer's general path: adds the tokens of `text` from `offset` on. Each is the
/// longest match within `max_length` UTF-16 code units.
void scan_words(std::string_view text, std::size_t offset, std::size_t max_length, token_list& out);

}  // namespace troupe
