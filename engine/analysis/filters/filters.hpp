#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "engine/analysis/stage_definition.hpp"
#include "engine/analysis/stages.hpp"
#include "engine/analysis/word_set.hpp"

// The token filters, but for those of `languages/`.
namespace troupe {

// Filters that change terms.
/// `language` is `greek`, `irish`, `turkish` or empty.
[[nodiscard]] token_filter lowercase_filter(std::string_view language = {});
[[nodiscard]] token_filter make_lowercase_filter(const stage_definition& definition);
[[nodiscard]] token_filter uppercase_filter();
[[nodiscard]] token_filter make_ascii_folding_filter(const stage_definition& definition);
[[nodiscard]] token_filter apostrophe_filter();
[[nodiscard]] token_filter cjk_width_filter();
[[nodiscard]] token_filter decimal_digit_filter();
[[nodiscard]] token_filter make_delimited_payload_filter(const stage_definition& definition);
inline constexpr std::string_view french_articles = "l m t qu n s j d c jusqu quoiqu lorsqu puisqu";
[[nodiscard]] token_filter elision_filter(const word_set& articles);
[[nodiscard]] token_filter make_elision_filter(const stage_definition& definition);
[[nodiscard]] token_filter make_pattern_replace_filter(const stage_definition& definition);
[[nodiscard]] token_filter reverse_filter();
[[nodiscard]] token_filter trim_filter();
[[nodiscard]] token_filter make_truncate_filter(const stage_definition& definition);

// Filters that drop tokens.
[[nodiscard]] token_filter stop_filter(const word_set& words);
[[nodiscard]] token_filter make_stop_filter(const stage_definition& definition);
[[nodiscard]] token_filter make_keep_filter(const stage_definition& definition);
[[nodiscard]] token_filter make_keep_types_filter(const stage_definition& definition);
[[nodiscard]] token_filter make_length_filter(const stage_definition& definition);
[[nodiscard]] token_filter make_limit_filter(const stage_definition& definition);
[[nodiscard]] token_filter make_unique_filter(const stage_definition& definition);
[[nodiscard]] token_filter remove_duplicates_filter();
[[nodiscard]] token_filter make_fingerprint_filter(const stage_definition& definition);

// Filters that shield terms from stemmers.
[[nodiscard]] token_filter keyword_marker_filter(const word_set& words);
[[nodiscard]] token_filter keyword_pattern_filter(std::string_view source);
[[nodiscard]] token_filter make_keyword_marker_filter(const stage_definition& definition);
[[nodiscard]] token_filter keyword_repeat_filter();
/// From rules such as `mice, mouses => mouse`.
[[nodiscard]] token_filter stemmer_override_filter(const std::vector<std::string>& rules);
[[nodiscard]] token_filter make_stemmer_override_filter(const stage_definition& definition);

// Filters that split terms.
/// In code points.
struct gram_sizes {
  std::size_t min;
  std::size_t max;
};
[[nodiscard]] token_filter edge_ngram_filter(gram_sizes sizes, bool keeps_original);
[[nodiscard]] token_filter make_edge_ngram_filter(const stage_definition& definition);
[[nodiscard]] token_filter make_ngram_filter(const stage_definition& definition);
[[nodiscard]] token_filter make_decompounder_filter(const stage_definition& definition);
[[nodiscard]] token_filter make_pattern_capture_filter(const stage_definition& definition);
[[nodiscard]] token_filter make_word_delimiter_filter(const stage_definition& definition);
[[nodiscard]] token_filter make_word_delimiter_graph_filter(const stage_definition& definition);

// Filters that join terms.
[[nodiscard]] token_filter make_cjk_bigram_filter(const stage_definition& definition);
[[nodiscard]] token_filter make_common_grams_filter(const stage_definition& definition);
[[nodiscard]] token_filter make_shingle_filter(const stage_definition& definition);
/// See `with_shingles`.
[[nodiscard]] token_filter fixed_shingle_filter(std::size_t size, std::string filler,
                                                bool pads_end);

// Filters that add alternatives, and the one that lays them flat.
[[nodiscard]] token_filter make_multiplexer_filter(const stage_definition& definition);
[[nodiscard]] token_filter make_synonym_filter(const stage_definition& definition);
[[nodiscard]] token_filter make_synonym_graph_filter(const stage_definition& definition);
[[nodiscard]] token_filter flatten_graph_filter();

}  // namespace troupe
