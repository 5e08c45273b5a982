#pragma once

#include <string>

#include "engine/query/intervals/rule_algebra.hpp"

namespace troupe {

struct token_list;

[[nodiscard]] interval_rule term_rule(const field_mapping& field, std::string term);

/// A rule for each word of an analyzed text, or for each stretch that has synonyms of several
/// words.
[[nodiscard]] rule_list rules_of(const token_list& list, const field_mapping& field);

}  // namespace troupe
