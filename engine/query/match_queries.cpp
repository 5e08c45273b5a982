#include <absl/strings/match.h>

#include <optional>

#include "engine/analysis/analyzer.hpp"
#include "engine/query/field_queries.hpp"
#include "engine/query/minimum_should_match.hpp"
#include "engine/query/query_reader.hpp"

namespace troupe {
namespace {

struct match_request {
  /// `match` or `match_phrase`.
  std::string_view type;
  std::string_view field_name;
  bool is_phrase = false;
  std::optional<operand> text{};
  std::optional<std::string_view> analyzer_name{};
  std::optional<std::string_view> minimum{};
  bool needs_all_terms = false;
  bool no_terms_match_all = false;
  bool lenient = false;
  float boost = 1;
};

/// Whether the option says `yes` rather than `no`, in any case.
bool choose(const json_value& option, const char* no, const char* yes) {
  const std::string value{option.as_text()};
  if (!absl::EqualsIgnoreCase(value, no) && !absl::EqualsIgnoreCase(value, yes))
    throw error{errors::illegal_argument,
                "[{}] must be [{}] or [{}], but is [{}]",
                option.key(),
                no,
                yes,
                value};
  return absl::EqualsIgnoreCase(value, yes);
}

/// False if the option is not one that only `match` has.
bool read_match_option(const json_value& option, match_request& request) {
  const std::string_view key = option.key();
  if (key == "operator") {
    request.needs_all_terms = choose(option, "or", "and");
  } else if (key == "minimum_should_match") {
    if (!option.is(json_kind::null))
      static_cast<void>(minimum_should_match(request.minimum.emplace(option.as_text()), 0));
  } else if (key == "lenient") {
    request.lenient = option.as_bool();
  } else if (key == "fuzziness") {
    if (option.as_text() != "0")
      refuse_for_now(request.type, key);
  } else {  // These matter only with fuzziness or synonyms.
    return key == "prefix_length" || key == "max_expansions" || key == "fuzzy_transpositions" ||
           key == "fuzzy_rewrite" || key == "auto_generate_synonyms_phrase_query";
  }
  return true;
}

void read_option(query_reader& reader, const json_value& option, match_request& request) {
  const std::string_view key = option.key();
  if (key == "query") {
    request.text = operand::from(option);
  } else if (key == "analyzer") {
    request.analyzer_name = option.as_text();
  } else if (key == "zero_terms_query") {
    request.no_terms_match_all = choose(option, "none", "all");
  } else if (key == "slop" && request.is_phrase) {
    if (option.as_integer() < 0)
      throw error{errors::illegal_argument, "No negative slop allowed."};
    if (option.as_integer() > 0)
      refuse_for_now(request.type, key);
  } else if (request.is_phrase || !read_match_option(option, request)) {
    reader.read_common_option(request.type, option, request.boost);
  }
}

match_request read_request(query_reader& reader, const json_value& body, bool is_phrase) {
  constexpr std::string_view no_text = "No text specified for text query";
  if (body.empty())
    throw error{errors::parsing, std::string{no_text}};
  const json_value& target = only_field(body);
  match_request request{body.key(), target.key(), is_phrase};
  if (target.is(json_kind::object))
    for (const json_value& option : target)
      read_option(reader, option, request);
  else if (!target.is(json_kind::null))
    request.text = operand::from(target);
  if (!request.text)
    throw error{errors::parsing, std::string{no_text}};
  return request;
}

query phrase_of(const field_mapping& field, const token_list& list) {
  require_searchable(field);
  if (field.layout.postings != postings_detail::positions)
    throw error{errors::illegal_argument,
                "field:[{}] was indexed without position data; cannot run PhraseQuery", field.name};
  phrase_query phrase{&field, {}};
  phrase.terms.reserve(list.tokens.size());
  for (const token& each : list.tokens)
    phrase.terms.push_back({std::string{list.term(each)}, each.position});
  return {std::move(phrase)};
}

query combination_of(const field_mapping& field, const token_list& list,
                     const match_request& request, const query_context& context) {
  bool_query combined;
  std::vector<query>& clauses = request.needs_all_terms ? combined.must : combined.should;
  clauses.reserve(list.tokens.size());
  for (const token& each : list.tokens)
    clauses.push_back(equal_to(field, {list.term(each)}, context));
  if (request.minimum)
    combined.minimum_should_match = minimum_should_match(*request.minimum, combined.should.size());
  return {std::move(combined)};
}

/// Null if the text is one value as it stands.
std::shared_ptr<const analyzer> analyzer_for(const query_reader& reader, const field_mapping& field,
                                             const match_request& request) {
  if (!request.analyzer_name)
    return request.is_phrase ? field.phrase_analyzer : field.search_analyzer;
  auto named = reader.fields()->find_analyzer(*request.analyzer_name);
  if (!named)
    throw error{errors::query_shard, "[{}] analyzer [{}] not found", request.type,
                *request.analyzer_name};
  return named;
}

query build(query_reader& reader, const field_mapping& field, const match_request& request) {
  const std::shared_ptr<const analyzer> chain = analyzer_for(reader, field, request);
  token_list list;
  if (chain) {
    list.bytes.reserve(request.text->text.size() + 256);
    list.tokens.reserve(8);
    chain->analyze(request.text->text, list);
    if (list.tokens.empty())
      return request.no_terms_match_all ? query{match_all_query{}} : query{};
    reader.count_clauses(list.tokens.size() - 1);
  }
  try {
    if (list.tokens.size() <= 1)
      return equal_to(field, chain ? operand{list.term(list.tokens.front())} : *request.text,
                      reader.context());
    return request.is_phrase ? phrase_of(field, list)
                             : combination_of(field, list, request, reader.context());
  } catch (const error&) {
    if (!request.lenient)
      throw;
    return {};
  }
}

query read_either(query_reader& reader, const json_value& body, bool is_phrase) {
  const match_request request = read_request(reader, body, is_phrase);
  const field_mapping* field = reader.find(request.field_name);
  if (field == nullptr)
    return {};
  return boosted(reader.on_index([&] { return build(reader, *field, request); }), request.boost);
}

}  // namespace

query read_match(query_reader& reader, const json_value& body) {
  return read_either(reader, body, false);
}

query read_match_phrase(query_reader& reader, const json_value& body) {
  return read_either(reader, body, true);
}

}  // namespace troupe
