#include "engine/query/text/phrases.hpp"

#include <algorithm>
#include <memory>

#include "engine/base/utf8.hpp"
#include "engine/query/compound_queries.hpp"
#include "engine/query/field_queries.hpp"
#include "engine/query/query_reader.hpp"
#include "engine/query/text/phrase_graph.hpp"

namespace troupe {
namespace {

constexpr std::uint32_t widest_shingle = 4;

bool has_positions(const field_mapping& field) noexcept {
  return field.layout.postings == postings_detail::positions;
}

void require_positions(const field_mapping& field) {
  require_searchable(field);
  if (!has_positions(field))
    throw error{errors::illegal_argument,
                "field:[{}] was indexed without position data; cannot run PhraseQuery", field.name};
}

std::uint32_t width_of(const phrase_query& phrase) noexcept {
  return phrase.terms.back().position - phrase.terms.front().position + 1;
}

/// Whether it allows no slop and no word was dropped from it, not even from its start.
bool is_unbroken(const phrase_query& phrase) noexcept {
  const auto has_gap = [](const phrase_term& left, const phrase_term& right) {
    return right.position > left.position + 1;
  };
  return phrase.slop == 0 && phrase.terms.front().position == 0 &&
         std::ranges::adjacent_find(phrase.terms, has_gap) == phrase.terms.end();
}

struct shingle_index {
  const field_mapping* field = nullptr;
  std::uint32_t size = 0;
};

/// The subfield of a `search_as_you_type` field with the widest shingles that fit in `width`.
shingle_index shingles_of(const query_reader& reader, const field_mapping& field,
                          std::uint32_t width) {
  if (field.type_name == "search_as_you_type")
    for (std::uint32_t size = std::min(width, widest_shingle); size >= 2; --size)
      if (const field_mapping* found = reader.find(fmt::format("{}._{}gram", field.name, size)))
        return {found, size};
  return {};
}

/// An unbroken phrase as one of shingles.
phrase_query in_shingles(query_reader& reader, const phrase_query& phrase, shingle_index index) {
  std::vector<std::vector<std::string_view>> terms_at(width_of(phrase));
  for (const phrase_term& each : phrase.terms)
    terms_at[each.position].push_back(each.term);

  phrase_query shingled{index.field, {}};
  for (std::uint32_t first = 0; first + index.size <= terms_at.size(); ++first) {
    std::vector<std::string> shingles{terms_at[first].begin(), terms_at[first].end()};
    for (std::uint32_t position = first + 1; position < first + index.size; ++position) {
      reader.count_clauses(shingles.size() * (terms_at[position].size() - 1));
      for (const std::string& begun : std::exchange(shingles, {}))
        for (const std::string_view term : terms_at[position])
          shingles.push_back(fmt::format("{} {}", begun, term));
    }
    for (std::string& shingle : shingles)
      shingled.terms.push_back({std::move(shingle), first});
  }
  return shingled;
}

bool is_indexed_prefix(const field_mapping& field, std::string_view prefix) noexcept {
  const std::size_t size = utf16_size(prefix);
  return field.prefixes.field != nullptr && size >= field.prefixes.min_chars &&
         size <= field.prefixes.max_chars;
}

bool ends_in_indexed_prefixes(const phrase_query& phrase) noexcept {
  const field_mapping& field = *phrase.field;
  const auto fits = [&](const phrase_term& each) {
    return each.position < phrase.terms.back().position || is_indexed_prefix(field, each.term);
  };
  return phrase.slop == 0 && std::ranges::all_of(phrase.terms, fits) &&
         (width_of(phrase) == 1 || has_positions(*field.prefixes.field));
}

phrase_graph chain_of(phrase_query phrase) {
  phrase_graph graph;
  for (auto first = phrase.terms.begin(); first != phrase.terms.end(); ++graph.last_node) {
    const std::uint32_t position = first->position;
    const auto last =
        std::ranges::upper_bound(first, phrase.terms.end(), position, {}, &phrase_term::position);
    const std::uint32_t advance = last == phrase.terms.end() ? 1 : last->position - position;
    for (; first != last; ++first)
      graph.edges.push_back(
          {phrase.field, std::move(first->term), graph.last_node, graph.last_node + 1, advance});
  }
  return graph;
}

query graph_query(const field_mapping& field, phrase_graph graph, bool ends_in_prefix) {
  for (phrase_graph::edge& each : graph.edges) {
    if (!ends_in_prefix || each.to != graph.last_node)
      continue;
    if (is_indexed_prefix(field, each.term) && has_positions(*field.prefixes.field))
      each.field = field.prefixes.field;
    else
      each.is_prefix = true;
  }
  return {phrase_graph_query{&field, std::make_shared<const phrase_graph>(std::move(graph))}};
}

query as_one_term(const field_mapping& field, std::vector<std::string> terms) {
  if (terms.size() == 1)
    return {term_query{&field, std::move(terms.front())}};
  std::ranges::sort(terms);
  return {synonym_query{&field, std::move(terms)}};
}

}  // namespace

query synonyms_in(query_reader& reader, const field_mapping& field,
                  std::vector<std::string> terms) {
  reader.count_clauses(terms.size() - 1);
  if (field.type == field_type::text) {
    require_searchable(field);
    return as_one_term(field, std::move(terms));
  }
  std::vector<operand> values;
  values.reserve(terms.size());
  for (const std::string& term : terms)
    values.push_back({term});
  if (!std::holds_alternative<term_query>(equal_to(field, values[0], reader.context()).node) ||
      !field.term_prefix.empty())
    return equal_to_any(field, values, reader.context());
  return as_one_term(field, std::move(terms));
}

query phrase_in(query_reader& reader, phrase_query phrase) {
  require_positions(*phrase.field);
  reader.count_clauses(phrase.terms.size() - 1);
  if (width_of(phrase) > 1 && is_unbroken(phrase)) {
    const shingle_index index = phrase.field->word_pairs != nullptr
                                    ? shingle_index{phrase.field->word_pairs, 2}
                                    : shingles_of(reader, *phrase.field, width_of(phrase));
    if (index.field != nullptr)
      phrase = in_shingles(reader, phrase, index);
  }
  if (width_of(phrase) > 1)
    return {std::move(phrase)};
  std::vector<query> terms;
  terms.reserve(phrase.terms.size());
  for (phrase_term& each : phrase.terms)
    terms.push_back({term_query{phrase.field, std::move(each.term)}});
  return either_of(reader, std::move(terms));
}

query phrase_prefix_in(query_reader& reader, phrase_query phrase, std::uint32_t max_expansions) {
  require_phrase_prefixes(*phrase.field);
  if (phrase.terms.size() > 1)
    require_positions(*phrase.field);
  reader.count_clauses(phrase.terms.size() - 1);

  // The prefixes of a `search_as_you_type` field are those of its shingles.
  if (shingles_of(reader, *phrase.field, widest_shingle).field != nullptr) {
    if (width_of(phrase) == 1 || !is_unbroken(phrase))
      return {phrase_prefix_query{std::move(phrase), max_expansions}};
    phrase = in_shingles(reader, phrase, shingles_of(reader, *phrase.field, width_of(phrase)));
  }
  if (!ends_in_indexed_prefixes(phrase))
    return {phrase_prefix_query{std::move(phrase), max_expansions}};

  const field_mapping& field = *phrase.field;
  if (width_of(phrase) > 1)
    return graph_query(field, chain_of(std::move(phrase)), true);
  std::vector<std::string> prefixes;
  prefixes.reserve(phrase.terms.size());
  for (phrase_term& each : phrase.terms)
    prefixes.push_back(std::move(each.term));
  return as_one_term(*field.prefixes.field, std::move(prefixes));
}

query paths_in(query_reader& reader, const field_mapping& field, phrase_graph graph,
               bool ends_in_prefix) {
  require_positions(field);
  reader.count_clauses(graph.edges.size() - 1);
  return graph_query(field, std::move(graph), ends_in_prefix);
}

void require_phrase_prefixes(const field_mapping& field) {
  if (field.type != field_type::text)
    throw error{errors::illegal_argument,
                "Can only use phrase prefix queries on text fields - not on [{}] which is of type "
                "[{}]",
                field.name, field.type_name};
  require_searchable(field);
}

}  // namespace troupe
