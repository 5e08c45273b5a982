#include "engine/query/pattern_queries.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "engine/analysis/analyzer.hpp"
#include "engine/base/likeness.hpp"
#include "engine/base/settings.hpp"
#include "engine/base/split.hpp"
#include "engine/base/utf8.hpp"
#include "engine/mapping/field_extras.hpp"
#include "engine/mapping/field_values.hpp"
#include "engine/mapping/mapping.hpp"
#include "engine/query/field_queries.hpp"

namespace troupe {
namespace {

using method = term_rewrite::method;
using syntax = pattern_query::syntax;

constexpr std::size_t never = std::numeric_limits<std::size_t>::max();
constexpr std::size_t weight_per_clause = 32;
/// A fuzzy term's automaton is made later, in time that grows with its length.
constexpr std::size_t fuzzy_bytes_per_clause = 32;

struct rewrite_name {
  /// One that ends in `_` takes a size.
  std::string_view name;
  method how;
};

constexpr auto rewrite_names = std::to_array<rewrite_name>({
    {"constant_score", method::constant_score},
    {"constant_score_blended", method::constant_score},
    {"constant_score_boolean", method::constant_score_boolean},
    {"scoring_boolean", method::scoring_boolean},
    {"top_terms_", method::top_terms},
    {"top_terms_boost_", method::top_terms_boost},
    {"top_terms_blended_freqs_", method::top_terms_blended_freqs},
});

bool is_wildcard_field(const field_mapping& field) noexcept {
  return field.type_name == "wildcard";
}

/// A `wildcard` field, or one that has only doc values, scores all matches alike in any case.
bool takes_rewrite(const field_mapping& field) noexcept {
  return field.indexed && !is_wildcard_field(field);
}

/// Whether all documents of an index have one value, which a query of this `type` can test.
bool is_constant(const field_mapping& field, std::string_view type) noexcept {
  return field.type == field_type::constant_keyword ||
         (field.type == field_type::index_name && (type == "prefix" || type == "wildcard"));
}

query test_constant(const query_reader& reader, const field_mapping& field,
                    const automaton& wanted) {
  const bool matches = field.type == field_type::index_name
                           ? wanted.accepts(reader.context().index_name)
                           : field.extras->constant && wanted.accepts(*field.extras->constant);
  return matches ? query{match_all_query{}} : query{};
}

/// Throws unless the field has terms that a query of this `type` may walk.
void require_walkable(const query_reader& reader, const field_mapping& field, std::string_view type,
                      std::string_view hint = {}) {
  if (field.type != field_type::keyword && field.type != field_type::text) {
    const bool is_simple = type == "prefix" || type == "wildcard";
    throw error{type == "fuzzy" ? errors::illegal_argument : errors::query_shard,
                "Can only use {} queries on {} fields - not on [{}] which is of type [{}]",
                type,
                is_simple ? "keyword, text and wildcard" : "keyword and text",
                field.name,
                field.type_name.empty() ? name_of(field.type) : std::string_view{field.type_name}};
  }
  if (!field.term_prefix.empty() && type != "prefix")
    throw error{errors::illegal_argument,
                "[{}] queries are not currently supported on keyed [flattened] fields.", type};
  if (!is_wildcard_field(field))
    reader.require_expensive(type, hint);
  require_searchable(field);
}

std::string as_indexed(const field_mapping& field, std::string_view text) {
  return field.type == field_type::keyword ? parse_term(field, text) : std::string{text};
}

automaton_options for_automaton(const pattern_options& options) noexcept {
  return {options.case_insensitive, options.flags, options.max_states};
}

query pattern_node(query_reader& reader, const field_mapping& field, syntax kind, std::string text,
                   const pattern_options& options) {
  constexpr std::array makers{automaton::from_prefix, automaton::from_wildcard,
                              automaton::from_regexp};
  auto accepted =
      admit(reader, makers[static_cast<std::size_t>(kind)](text, for_automaton(options)));
  return {pattern_query{&field, kind, std::move(text), std::move(accepted),
                        takes_rewrite(field) ? options.rewrite : term_rewrite{}}};
}

query with_constant_score(query scored) {
  constant_score_query constant;
  constant.filter.push_back(std::move(scored));
  return {std::move(constant)};
}

/// Needs a prefix that the field's index of prefixes has, or one that is a letter shorter.
query by_prefix_index(query_reader& reader, const field_mapping& field, std::string_view prefix,
                      const pattern_options& options) {
  const field_mapping& prefixes = *field.prefixes.field;
  if (letter_count(prefix) >= field.prefixes.min_chars)
    return {term_query{&prefixes, std::string{prefix}}};
  std::string pattern;
  for (const char byte : prefix) {
    if (byte == '*' || byte == '?' || byte == '\\')
      pattern += '\\';
    pattern += byte;
  }
  bool_query either;
  either.should.push_back(pattern_node(reader, prefixes, syntax::wildcard, pattern + '?', options));
  either.should.push_back({term_query{&field, std::string{prefix}}});
  return {std::move(either)};
}

}  // namespace

fuzziness::fuzziness(std::string_view text) {
  const std::string upper = absl::AsciiStrToUpper(std::string{text});
  if (upper == "AUTO")
    return;
  if (upper.starts_with("AUTO:")) {
    std::string_view high = std::string_view{upper}.substr(5);
    const std::string low{take_until(',', high)};
    if (!absl::SimpleAtoi(low, &one_from_) || !absl::SimpleAtoi(std::string{high}, &two_from_))
      throw error{errors::parse, R"(failed to parse [{}] as a "auto:int,int")", upper};
    if (one_from_ > two_from_)
      throw error{errors::parse,
                  "fuzziness wrongly configured [{}]. Must be 0 < lower value <= higher value.",
                  upper};
    return;
  }
  double edits = 0;
  if (!absl::SimpleAtod(upper, &edits))
    throw error{errors::illegal_argument, "fuzziness cannot be [{}].", text};
  if (edits != 0 && edits != 1 && edits != 2)
    throw error{errors::illegal_argument, "Valid edit distances are [0, 1, 2] but was [{}]", text};
  one_from_ = edits >= 1 ? 0 : never;
  two_from_ = edits >= 2 ? 0 : never;
}

std::uint32_t fuzziness::edits_for(std::string_view term) const noexcept {
  const std::size_t length = letter_count(term);
  return (length >= one_from_ ? 1U : 0U) + (length >= two_from_ ? 1U : 0U);
}

term_rewrite parse_rewrite(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find_first_of("0123456789"));
  const auto* known = std::ranges::find(rewrite_names, stem, &rewrite_name::name);
  std::uint32_t size = 0;
  if (known == rewrite_names.end() ||
      (stem.ends_with('_') ? !absl::SimpleAtoi(std::string{name.substr(stem.size())}, &size)
                           : stem != name))
    throw error{errors::illegal_argument, "Failed to parse rewrite_method [{}]", name};
  return {known->how, size};
}

automaton spellings_of(const fuzzy_query& node) {
  if (node.max_edits == 0)
    return automaton::from_text(node.term);
  return automaton::from_spelling(node.term,
                                  {node.max_edits, node.prefix_length, node.transpositions});
}

std::string normalize_wildcard(std::string_view pattern, const analyzer& normalizer) {
  std::string normal;
  while (!pattern.empty()) {
    std::size_t size = std::min(pattern.find_first_of("*?\\"), pattern.size());
    if (size > 0) {
      normal += normalizer.normalize(pattern.substr(0, size));
    } else {
      if (pattern[size++] == '\\' && size < pattern.size())
        static_cast<void>(next_code_point(pattern, size));
      normal += pattern.substr(0, size);
    }
    pattern.remove_prefix(size);
  }
  return normal;
}

void require_short_regexp(const query_reader& reader, std::string_view pattern) {
  if (reader.fields() == nullptr)
    return;
  const std::int64_t limit =
      reader.fields()->index_settings().integer("index.max_regex_length", 1000);
  if (const std::size_t length = utf16_size(pattern); std::cmp_greater(length, limit))
    throw error{errors::illegal_argument,
                "The length of regex [{}] used in the Regexp Query request has exceeded the "
                "allowed maximum of [{}]. This maximum can be set by changing the "
                "[index.max_regex_length] index level setting.",
                length, limit};
}

std::shared_ptr<const automaton> admit(query_reader& reader, automaton made) {
  reader.count_clauses(made.weight() / weight_per_clause);
  return std::make_shared<const automaton>(std::move(made));
}

query starting_with(query_reader& reader, const field_mapping& field, std::string_view prefix,
                    const pattern_options& options) {
  if (is_constant(field, "prefix"))
    return test_constant(reader, field, automaton::from_prefix(prefix, for_automaton(options)));
  const std::size_t length = letter_count(prefix);
  const bool is_indexed = field.prefixes.field != nullptr &&
                          length + 1 >= field.prefixes.min_chars &&
                          length <= field.prefixes.max_chars;
  if (!is_indexed)
    require_walkable(
        reader, field, "prefix",
        " For optimised prefix queries on text fields please enable [index_prefixes].");
  if (!is_indexed || options.case_insensitive)
    return pattern_node(reader, field, syntax::prefix, as_indexed(field, prefix), options);
  query found = by_prefix_index(reader, field, prefix, options);
  const method how = options.rewrite.how;
  const bool is_direct = &field == field.prefixes.field;  // It is then a scored term.
  if (!is_direct && (how == method::constant_score || how == method::constant_score_boolean))
    return with_constant_score(std::move(found));
  return found;
}

query fitting_wildcard(query_reader& reader, const field_mapping& field, std::string_view pattern,
                       const pattern_options& options) {
  if (is_constant(field, "wildcard"))
    return test_constant(reader, field,
                         *admit(reader, automaton::from_wildcard(pattern, for_automaton(options))));
  require_walkable(reader, field, "wildcard");
  return pattern_node(
      reader, field, syntax::wildcard,
      field.normalizer ? normalize_wildcard(pattern, *field.normalizer) : std::string{pattern},
      options);
}

query fitting_regexp(query_reader& reader, const field_mapping& field, std::string_view pattern,
                     const pattern_options& options) {
  require_short_regexp(reader, pattern);
  if (is_constant(field, "regexp"))
    return test_constant(reader, field,
                         *admit(reader, automaton::from_regexp(pattern, for_automaton(options))));
  require_walkable(reader, field, "regexp");
  return pattern_node(reader, field, syntax::regexp, as_indexed(field, pattern), options);
}

query spelled_like(query_reader& reader, const field_mapping& field, std::string_view term,
                   const fuzzy_options& options) {
  if (options.max_expansions == 0)
    throw error{errors::illegal_argument, "maxExpansions must be positive."};
  const term_rewrite usual{method::top_terms_blended_freqs, options.max_expansions};
  fuzzy_query node{&field,
                   std::string{term},
                   options.edits.edits_for(term),
                   options.prefix_length,
                   options.transpositions,
                   takes_rewrite(field) ? options.rewrite.value_or(usual) : term_rewrite{}};
  if (is_constant(field, "fuzzy"))
    return test_constant(reader, field, *admit(reader, spellings_of(node)));
  require_walkable(reader, field, "fuzzy");
  node.term = as_indexed(field, term);
  if (node.max_edits > 0)
    reader.count_clauses(node.term.size() / fuzzy_bytes_per_clause);
  if (field.is_unscored)
    return with_constant_score({std::move(node)});
  return {std::move(node)};
}

}  // namespace troupe
