#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/mapping/field_mapping.hpp"

// The query tree: text is analyzed, values are in their indexed form and every field is mapped.
// It borrows the mapping. A node without a stated score scores its boost.
namespace troupe {

struct query;

struct match_none_query {
  bool operator==(const match_none_query&) const = default;
};

struct match_all_query {
  bool operator==(const match_all_query&) const = default;
};

/// Scored by BM25.
struct term_query {
  const field_mapping* field;
  std::string term;
  bool operator==(const term_query&) const = default;
};

struct phrase_term {
  std::string term;
  std::uint32_t position;
  bool operator==(const phrase_term&) const = default;
};

/// Two or more terms, in order of position, in a field that has positions. Scored by BM25.
struct phrase_query {
  const field_mapping* field;
  std::vector<phrase_term> terms;
  bool operator==(const phrase_query&) const = default;
};

/// Any of the terms.
struct term_set_query {
  const field_mapping* field;
  std::vector<std::string> terms;
  bool operator==(const term_set_query&) const = default;
};

/// Any term from `from` up to but not including `below`, comparing bytes.
struct term_range_query {
  const field_mapping* field;
  std::string from;
  std::optional<std::string> below;
  bool operator==(const term_range_query&) const = default;
};

/// Keys of a column of numbers, both ends included.
struct key_range {
  std::int64_t min;
  std::int64_t max;
  bool operator==(const key_range&) const = default;
};

/// Any value in any of the ranges, which may overlap, be empty or come in any order.
struct number_query {
  const field_mapping* field;
  std::vector<key_range> ranges;
  bool operator==(const number_query&) const = default;
};

struct exists_query {
  const field_mapping* field;
  bool operator==(const exists_query&) const = default;
};

/// Scores the sum of its matching `must` and `should` clauses. As in Lucene, one `should` clause
/// must match if nothing is required, so `must_not` clauses alone match nothing.
struct bool_query {
  std::vector<query> must;
  std::vector<query> filter;
  std::vector<query> should;
  std::vector<query> must_not;
  std::uint32_t minimum_should_match = 0;
  bool operator==(const bool_query&) const = default;
};

/// Matches what all of `filter` match.
struct constant_score_query {
  std::vector<query> filter;
  bool operator==(const constant_score_query&) const = default;
};

struct query {
  std::variant<match_none_query, match_all_query, term_query, phrase_query, term_set_query,
               term_range_query, number_query, exists_query, bool_query, constant_score_query>
      node;
  float boost = 1;
  bool operator==(const query&) const = default;
};

}  // namespace troupe
