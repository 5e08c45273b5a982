#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <absl/functional/function_ref.h>

#include "engine/mapping/field_mapping.hpp"

// The query tree: text is analyzed, values are in their indexed form and every field is mapped.
// It borrows the mapping. A node without a stated score scores its boost.
namespace troupe {

struct query;
class automaton;
struct distance_origin;
struct geo_region;
struct interval_rule;
struct likeness;
struct phrase_graph;
struct score_functions;

struct match_none_query {
  bool operator==(const match_none_query&) const = default;
};

struct match_all_query {
  bool operator==(const match_all_query&) const = default;
};

/// Scored by the field's similarity, as are synonyms, blends and phrases.
struct term_query {
  const field_mapping* field;
  std::string term;
  /// If not zero, stands for the term's own in scoring. Blending sets it.
  std::uint64_t doc_frequency = 0;
  bool operator==(const term_query&) const = default;
};

/// Any of the terms, scored as one: their frequencies add up, and the commonest gives the idf.
struct synonym_query {
  const field_mapping* field;
  std::vector<std::string> terms;

  bool operator==(const synonym_query&) const = default;
};

struct boosted_term {
  const field_mapping* field;
  std::string term;
  float boost = 1;

  bool operator==(const boosted_term&) const = default;
};

/// Any of the terms, each scored as if it were about as common as the commonest.
struct blended_query {
  enum class style : std::uint8_t {
    /// The spellings of a fuzzy term. Their scores add up.
    spellings,
    /// One term in several fields. The best score counts, and `tie_breaker` times the others.
    cross_fields,
  };

  std::vector<boosted_term> terms;
  style blend = style::spellings;
  float tie_breaker = 0;

  bool operator==(const blended_query&) const = default;
};

/// One term in several fields, scored by BM25F: each `boost` weighs a field's frequency and length.
struct combined_query {
  std::vector<boosted_term> terms;

  bool operator==(const combined_query&) const = default;
};

struct phrase_term {
  std::string term;
  std::uint32_t position;

  bool operator==(const phrase_term&) const = default;
};

/// Terms at two or more positions, in order, in a field that has positions. Terms that share a
/// position are alternatives.
struct phrase_query {
  const field_mapping* field;
  std::vector<phrase_term> terms;
  /// How many moves by one position may separate a match from the phrase.
  std::uint32_t slop = 0;

  bool operator==(const phrase_query&) const = default;
};

/// A phrase, possibly of one position, whose last position holds prefixes.
struct phrase_prefix_query {
  phrase_query phrase;
  std::uint32_t max_expansions = 50;

  bool operator==(const phrase_prefix_query&) const = default;
};

/// Any path through a graph of terms, as an exact phrase. All paths are scored as one.
struct phrase_graph_query {
  const field_mapping* field;
  std::shared_ptr<const phrase_graph> graph;

  bool operator==(const phrase_graph_query&) const = default;
};

/// How the terms that a pattern finds are scored: the option `rewrite`.
struct term_rewrite {
  enum class method : std::uint8_t {
    constant_score,
    constant_score_boolean,
    scoring_boolean,
    top_terms,
    top_terms_boost,
    top_terms_blended_freqs,
  };

  method how = method::constant_score;
  /// For the three that keep the top terms.
  std::uint32_t size = 0;

  bool operator==(const term_rewrite&) const = default;
};

/// Any term that a prefix, a wildcard pattern or a regular expression accepts.
struct pattern_query {
  enum class syntax : std::uint8_t { prefix, wildcard, regexp };

  const field_mapping* field;
  syntax kind;
  std::string text;
  std::shared_ptr<const automaton> accepted;
  term_rewrite rewrite{};

  bool operator==(const pattern_query&) const = default;
};

/// The terms within a few edits of one.
struct fuzzy_query {
  const field_mapping* field;
  std::string term;
  std::uint32_t max_edits = 2;
  /// In code points.
  std::uint32_t prefix_length = 0;
  bool transpositions = true;
  term_rewrite rewrite{term_rewrite::method::top_terms_blended_freqs, 50};

  bool operator==(const fuzzy_query&) const = default;
};

/// The most telling terms of some texts, chosen by the statistics of the view.
struct more_like_this_query {
  std::shared_ptr<const likeness> like;

  bool operator==(const more_like_this_query&) const = default;
};

/// Scored by how many intervals satisfy the rule, and how short they are.
struct intervals_query {
  const field_mapping* field;
  std::shared_ptr<const interval_rule> rule;

  bool operator==(const intervals_query&) const = default;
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

/// Any value of a `range` field that stands in a relation to the range from `min` to `max`. Those
/// are included, and are spelled as the halves of the field's terms are.
struct range_relation_query {
  enum class relation : std::uint8_t { intersects, within, contains };

  const field_mapping* field;
  std::string min;
  std::string max;
  relation wanted = relation::intersects;

  bool operator==(const range_relation_query&) const = default;
};

/// Any point in a region.
struct geo_query {
  const field_mapping* field;
  std::shared_ptr<const geo_region> region;

  bool operator==(const geo_query&) const = default;
};

/// Any value, scored by how near it is to a date or a point.
struct distance_feature_query {
  const field_mapping* field;
  std::shared_ptr<const distance_origin> origin;

  bool operator==(const distance_feature_query&) const = default;
};

/// One of `count` parts of the documents, split by a field's values, or by id if that is null.
struct slice_query {
  const field_mapping* field;
  std::uint32_t id;
  std::uint32_t count;

  bool operator==(const slice_query&) const = default;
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

/// Matches what any clause does. Scores the best one's score and `tie_breaker` times the others'.
struct dis_max_query {
  std::vector<query> clauses;
  float tie_breaker = 0;

  bool operator==(const dis_max_query&) const = default;
};

/// Matches the first of two clauses. Where the second matches too, the score is multiplied.
struct boosting_query {
  std::vector<query> clauses;
  float negative_boost = 1;

  bool operator==(const boosting_query&) const = default;
};

/// Matches the first clause, and changes its score. The others are the filters of the functions.
struct function_score_query {
  std::vector<query> clauses;
  std::shared_ptr<const score_functions> functions;

  bool operator==(const function_score_query&) const = default;
};

/// The documents in which a nested document at `path` matches the one clause.
struct nested_query {
  enum class scoring : std::uint8_t { none, avg, sum, min, max };

  std::vector<query> clauses;
  std::string path;
  /// Where the matches are. Empty for root documents.
  std::string parent_path{};
  scoring score_mode = scoring::avg;

  bool operator==(const nested_query&) const = default;
};

struct query {
  std::variant<match_none_query, match_all_query, term_query, synonym_query, blended_query,
               combined_query, phrase_query, phrase_prefix_query, phrase_graph_query, pattern_query,
               fuzzy_query, more_like_this_query, intervals_query, term_set_query, term_range_query,
               number_query, range_relation_query, geo_query, distance_feature_query, slice_query,
               exists_query, bool_query, constant_score_query, dis_max_query, boosting_query,
               function_score_query, nested_query>
      node;
  float boost = 1;
  bool operator==(const query&) const = default;
};

/// What a clause is to the query that holds it.
enum class clause_role : std::uint8_t {
  /// Its matches count, and so does its score.
  scored,
  /// Only its matches count.
  filter,
  /// Its matches are left out or demoted, or pick a function.
  condition,
};

/// Calls `visit` with each query directly inside `outer`.
void for_each_clause(query& outer, absl::FunctionRef<void(query&, clause_role)> visit);
void for_each_clause(const query& outer, absl::FunctionRef<void(const query&, clause_role)> visit);

}  // namespace troupe
