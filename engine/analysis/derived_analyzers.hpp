#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

// Analyzers for the hidden fields that speed up prefixes and phrases.
namespace troupe {

class analyzer;

/// Replaces each of `base`'s terms by its prefixes of `min_chars` to `max_chars` code points, at
/// the term's position. With `keeps_term`, a shorter or longer term is kept beside them, as
/// `search_as_you_type` has it.
[[nodiscard]] std::shared_ptr<const analyzer> with_prefixes(
    const std::shared_ptr<const analyzer>& base, std::uint32_t min_chars, std::uint32_t max_chars,
    bool keeps_term = false);

struct shingle_padding {
  /// Stands for a removed term: `_` in `index_phrases`, nothing in `search_as_you_type`.
  std::string_view filler = "_";
  /// Whether the last terms also begin a shingle each, which fillers complete.
  bool pads_end = false;
};

/// Replaces `base`'s terms by each run of exactly `size` of them, with spaces between.
[[nodiscard]] std::shared_ptr<const analyzer> with_shingles(
    const std::shared_ptr<const analyzer>& base, std::uint32_t size, shingle_padding padding = {});

}  // namespace troupe
