#include "engine/query/text/text_query.hpp"

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "engine/analysis/analyzer.hpp"
#include "engine/analysis/token_list.hpp"
#include "engine/query/compound_queries.hpp"
#include "engine/query/text/leaf_maker.hpp"
#include "engine/query/text/phrase_graph.hpp"
#include "engine/query/text/phrases.hpp"

namespace troupe {
namespace {

using token_span = std::span<const token>;

token_list analyze(const analyzer& chain, std::string_view text) {
  token_list list;
  list.bytes.reserve(text.size() + 256);
  list.tokens.reserve(8);
  chain.analyze(text, list);
  return list;
}

/// Removes the tokens at the first position, and returns them.
token_span take_stack(token_span& tokens) noexcept {
  std::size_t size = 1;
  while (size < tokens.size() && tokens[size].position == tokens[0].position)
    ++size;
  return std::exchange(tokens, tokens.subspan(size)).first(size);
}

std::vector<std::string> terms_of(const token_list& list, token_span tokens) {
  std::vector<std::string> terms;
  terms.reserve(tokens.size());
  for (const token& each : tokens)
    terms.emplace_back(list.term(each));
  return terms;
}

bool is_phrase(text_form form) noexcept {
  return form == text_form::phrase || form == text_form::phrase_prefix;
}

/// Null if the text is one value as it stands.
const analyzer* analyzer_for(const field_mapping& field, const text_options& options) noexcept {
  if (options.chain)
    return options.chain.get();
  return (is_phrase(options.form) ? field.phrase_analyzer : field.search_analyzer).get();
}

/// Arranges the leaves for one text.
class text_builder {
public:
  text_builder(query_reader& reader, const leaf_maker& leaves, const text_options& options) noexcept
      : reader_(reader), leaves_(leaves), options_(options) {}

  [[nodiscard]] std::optional<query> build(operand text) const {
    const field_mapping& field = leaves_.first_field();
    if (field.type == field_type::completion)
      return query{};
    if (!takes_text(field))
      return leniently(options_.lenient, [&]() -> query {
        throw error{errors::illegal_argument,
                    "Field [{}] of type [{}] does not support match queries", field.name,
                    field.type_name};
      });
    const analyzer* chain = analyzer_for(field, options_);
    if (chain == nullptr)
      return of_value(text);

    const token_list list = analyze(*chain, text.text);
    if (list.tokens.empty())
      return of_no_terms();
    if (list.tokens.size() > query_reader::max_clauses)
      reader_.count_clauses(list.tokens.size());
    query made = list.tokens.size() > 1 && list.is_graph()
                     ? of_graph(graph_of(list, field, options_.keeps_gaps))
                     : of_stacks(list, text.text);
    require_minimum(made, options_.minimum);
    return made;
  }

private:
  [[nodiscard]] std::optional<query> of_no_terms() const {
    if (options_.if_empty == without_terms::no_query)
      return std::nullopt;
    return options_.if_empty == without_terms::all_documents ? query{match_all_query{}} : query{};
  }

  [[nodiscard]] query of_value(operand value) const {
    if (options_.form == text_form::phrase_prefix)
      return leaves_.phrase_prefix({{std::string{value.text}, 0}}, options_.slop);
    if (options_.form == text_form::terms_and_prefix &&
        leaves_.first_field().type_name == "keyword")
      return leaves_.prefix(value.text);
    return leaves_.term(value);
  }

  [[nodiscard]] std::vector<phrase_term> phrase_of(const token_list& list) const {
    std::vector<phrase_term> terms;
    terms.reserve(list.tokens.size());
    std::uint32_t place = 0;
    for (token_span rest = list.tokens; !rest.empty(); ++place)
      for (const token& each : take_stack(rest))
        terms.push_back(
            {std::string{list.term(each)}, options_.keeps_gaps ? each.position : place});
    return terms;
  }

  /// For tokens that each span one position.
  [[nodiscard]] query of_stacks(const token_list& list, std::string_view text) const {
    if (options_.form == text_form::phrase_prefix)
      return leaves_.phrase_prefix(phrase_of(list), options_.slop);
    // A word that something follows is complete.
    const bool ends_in_prefix =
        options_.form == text_form::terms_and_prefix && list.tokens.back().end == text.size();
    if (list.tokens.size() == 1 || list.tokens.back().position == 0)
      return of_stack(list, list.tokens, ends_in_prefix);
    if (options_.form == text_form::phrase)
      return leaves_.phrase(phrase_of(list), options_.slop);

    std::vector<query> clauses;
    clauses.reserve(list.tokens.size());
    for (token_span rest = list.tokens; !rest.empty();) {
      const token_span stack = take_stack(rest);
      clauses.push_back(of_stack(list, stack, ends_in_prefix && rest.empty()));
    }
    return joined(reader_, std::move(clauses), options_.needs_all_terms);
  }

  [[nodiscard]] query of_stack(const token_list& list, token_span stack, bool is_prefix) const {
    if (stack.size() > 1)
      return leaves_.synonyms(terms_of(list, stack));
    return is_prefix ? leaves_.prefix(list.term(stack[0])) : leaves_.term({list.term(stack[0])});
  }

  [[nodiscard]] query of_graph(phrase_graph graph) const {
    if (is_phrase(options_.form))
      return of_phrase_graph(std::move(graph));
    const std::vector<graph_part> parts = parts_of(graph);
    std::vector<query> clauses;
    clauses.reserve(parts.size());
    for (const graph_part part : parts) {
      const bool is_last = clauses.size() + 1 == parts.size();
      const bool is_prefix = is_last && options_.form == text_form::terms_and_prefix;
      clauses.push_back(is_one_step(part) ? of_step(part, is_prefix)
                                          : of_synonyms(part, is_prefix));
    }
    return joined(reader_, std::move(clauses), options_.needs_all_terms);
  }

  [[nodiscard]] query of_phrase_graph(phrase_graph graph) const {
    const bool ends_in_prefix = options_.form == text_form::phrase_prefix;
    if (options_.slop > 0)
      return of_paths(graph.edges, [&](std::vector<phrase_term> path) {
        return of_path(std::move(path), ends_in_prefix, options_.slop);
      });
    graph.max_expansions = options_.spelling.max_expansions;
    return leniently(options_.lenient, [&] {
      return paths_in(reader_, leaves_.first_field(), std::move(graph), ends_in_prefix);
    });
  }

  [[nodiscard]] query of_step(graph_part part, bool is_prefix) const {
    if (part.size() == 1)
      return is_prefix ? leaves_.prefix(part[0].term) : leaves_.term({part[0].term});
    std::vector<std::string> terms;
    terms.reserve(part.size());
    for (const phrase_graph::edge& each : part)
      terms.push_back(each.term);
    return leaves_.synonyms(std::move(terms));
  }

  /// For synonyms of which some have several words.
  [[nodiscard]] query of_synonyms(graph_part part, bool ends_in_prefix) const {
    const bool as_phrase = options_.has_synonym_phrases && leaves_.have_positions();
    return of_paths(part, [&](std::vector<phrase_term> path) {
      if (as_phrase)
        return of_path(std::move(path), ends_in_prefix, 0);
      std::vector<query> terms;
      terms.reserve(path.size());
      for (const phrase_term& each : path)
        terms.push_back(leaves_.term({each.term}));
      return terms.size() == 1 ? std::move(terms[0]) : joined(reader_, std::move(terms), true);
    });
  }

  [[nodiscard]] query of_path(std::vector<phrase_term> path, bool ends_in_prefix,
                              std::uint32_t slop) const {
    if (ends_in_prefix)
      return leaves_.phrase_prefix(std::move(path), slop);
    return path.size() == 1 ? leaves_.term({path[0].term}) : leaves_.phrase(std::move(path), slop);
  }

  [[nodiscard]] query of_paths(graph_part part,
                               absl::FunctionRef<query(std::vector<phrase_term>)> make) const {
    std::vector<query> alternatives;
    for_each_path(part, [&](std::vector<phrase_term> path) {
      alternatives.push_back(make(std::move(path)));
      // One more than the limit is enough to be refused.
      return alternatives.size() <= query_reader::max_clauses + 1;
    });
    return either_of(reader_, std::move(alternatives));
  }

  query_reader& reader_;
  const leaf_maker& leaves_;
  const text_options& options_;
};

/// Splits fields by how they analyze a text.
std::vector<std::vector<weighted_field>> group_by_analyzer(field_span fields,
                                                           const text_options& options) {
  std::vector<std::vector<weighted_field>> groups;
  for (const weighted_field& each : fields) {
    const auto analyzes_alike = [&](const std::vector<weighted_field>& group) {
      const field_mapping& other = *group.front().field;
      return takes_text(other) && takes_text(*each.field) &&
             (options.chain || (other.search_analyzer == each.field->search_analyzer &&
                                other.normalizer == each.field->normalizer));
    };
    const auto found = std::ranges::find_if(groups, analyzes_alike);
    (found == groups.end() ? groups.emplace_back() : *found).push_back(each);
  }
  return groups;
}

}  // namespace

std::optional<query> text_in_field(query_reader& reader, const field_mapping& field, operand text,
                                   const text_options& options) {
  reader.count_text(text.text, 1);
  const weighted_field only{&field};
  const leaf_maker leaves{reader, {&only, 1}, std::nullopt, 0, options};
  return text_builder{reader, leaves, options}.build(text);
}

std::optional<query> text_in_blend(query_reader& reader, field_span fields, field_blend blend,
                                   float tie_breaker, operand text, const text_options& options) {
  reader.count_text(text.text, fields.size());
  const leaf_maker leaves{reader, fields, blend, tie_breaker, options};
  return text_builder{reader, leaves, options}.build(text);
}

std::optional<query> text_in_fields(query_reader& reader, field_span fields,
                                    const multi_field_type& type, operand text,
                                    text_options options) {
  if (fields.empty())
    return query{};
  options.form = type.form;
  std::vector<query> clauses;
  clauses.reserve(fields.size());
  const auto add = [&](field_span group) {
    const bool is_blend = group.size() > 1;
    auto made = is_blend ? text_in_blend(reader, group, field_blend::cross_fields, type.tie_breaker,
                                         text, options)
                         : text_in_field(reader, *group[0].field, text, options);
    if (made)
      clauses.push_back(boosted(std::move(*made), is_blend ? 1 : group[0].boost));
  };
  if (type.crosses_fields)
    for (const std::vector<weighted_field>& group : group_by_analyzer(fields, options))
      add(group);
  else
    for (const weighted_field& each : fields)
      add({&each, 1});
  if (clauses.empty())
    return std::nullopt;
  return best_of(reader, std::move(clauses), type.tie_breaker);
}

std::optional<query> analyzed_prefix(query_reader& reader, const field_mapping& field,
                                     const analyzer& chain, std::string_view text,
                                     bool needs_all_terms, const pattern_options& options) {
  const token_list list = analyze(chain, text);
  if (list.tokens.empty())
    return std::nullopt;
  if (list.tokens.size() > query_reader::max_clauses)
    reader.count_clauses(list.tokens.size());
  std::vector<query> clauses;
  token_span rest = list.tokens;
  token_span stack = take_stack(rest);
  for (; !rest.empty(); stack = take_stack(rest))
    clauses.push_back(synonyms_in(reader, field, terms_of(list, stack)));
  std::vector<query> prefixes;
  for (const token& each : stack)
    prefixes.push_back(starting_with(reader, field, list.term(each), options));
  clauses.push_back(either_of(reader, std::move(prefixes)));
  if (list.tokens.size() == 1)
    return std::move(clauses.front());
  return joined(reader, std::move(clauses), needs_all_terms);
}

}  // namespace troupe
