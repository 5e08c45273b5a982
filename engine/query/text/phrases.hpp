#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/query/query.hpp"

// How a field answers for terms at given positions. Its indices of word pairs, shingles and
// prefixes are used where they give the same matches. Each function throws a 400 if the field
// lacks the positions that it needs.
namespace troupe {

class query_reader;
struct phrase_graph;

/// Any of the terms, which stand at one position, scored as one.
[[nodiscard]] query synonyms_in(query_reader& reader, const field_mapping& field,
                                std::vector<std::string> terms);

[[nodiscard]] query phrase_in(query_reader& reader, phrase_query phrase);

/// The terms at the last position are prefixes.
[[nodiscard]] query phrase_prefix_in(query_reader& reader, phrase_query phrase,
                                     std::uint32_t max_expansions);

/// Any path as an exact phrase. With `ends_in_prefix`, the last term of each is a prefix.
[[nodiscard]] query paths_in(query_reader& reader, const field_mapping& field, phrase_graph graph,
                             bool ends_in_prefix);

/// Throws a 400 unless it is a text field.
void require_phrase_prefixes(const field_mapping& field);

}  // namespace troupe
