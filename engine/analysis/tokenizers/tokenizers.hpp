#pragma once

#include "engine/analysis/stage_definition.hpp"
#include "engine/analysis/stages.hpp"

namespace troupe {

[[nodiscard]] tokenizer keyword_tokenizer();
[[nodiscard]] tokenizer letter_tokenizer();
[[nodiscard]] tokenizer lowercase_tokenizer();

[[nodiscard]] tokenizer make_char_group_tokenizer(const stage_definition& definition);
[[nodiscard]] tokenizer make_chinese_tokenizer(const stage_definition& definition);
[[nodiscard]] tokenizer make_edge_ngram_tokenizer(const stage_definition& definition);
[[nodiscard]] tokenizer make_ngram_tokenizer(const stage_definition& definition);
[[nodiscard]] tokenizer make_path_tokenizer(const stage_definition& definition);
[[nodiscard]] tokenizer make_pattern_tokenizer(const stage_definition& definition);
[[nodiscard]] tokenizer make_simple_pattern_tokenizer(const stage_definition& definition);
[[nodiscard]] tokenizer make_simple_split_tokenizer(const stage_definition& definition);
[[nodiscard]] tokenizer make_standard_tokenizer(const stage_definition& definition);
[[nodiscard]] tokenizer make_thai_tokenizer(const stage_definition& definition);
[[nodiscard]] tokenizer make_url_email_tokenizer(const stage_definition& definition);
[[nodiscard]] tokenizer make_whitespace_tokenizer(const stage_definition& definition);

}  // namespace troupe
