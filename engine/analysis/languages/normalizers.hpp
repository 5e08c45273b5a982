#pragma once

#include <string>
#include <string_view>

#include "engine/analysis/stages.hpp"

namespace troupe {

/// A filter that unifies a language's spellings, by its type, such as `german_normalization`.
[[nodiscard]] token_filter normalization_filter(std::string_view type);

/// Spells `ae`, `oe` and `ue` as `ä`, `ö` and `ü`, where they stand for them in German.
void restore_umlauts(std::u32string& letters);

}  // namespace troupe
