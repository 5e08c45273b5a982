#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "engine/query/query_reader.hpp"
#include "engine/query/text/text_query.hpp"

// `match` and its kin, in one field and in several.
namespace troupe {
namespace {

/// Options that are taken or refused together.
enum option_group : unsigned {
  text_group = 1U << 0,
  analysis_group = 1U << 1,
  logic_group = 1U << 2,
  fuzzy_group = 1U << 3,
  expansions_group = 1U << 4,
  slop_group = 1U << 5,
  zero_terms_group = 1U << 6,
  synonyms_group = 1U << 7,
  leniency_group = 1U << 8,
  field_list_group = 1U << 9,
  field_types_group = 1U << 10,
};

struct match_request {
  std::string_view query_type;
  std::optional<operand> text{};
  text_options options{};
  std::optional<bool> lenient{};
  std::vector<weighted_pattern> fields{};
  multi_field_type type{};
  std::optional<float> tie_breaker{};
  float boost = 1;
};

struct option_source {
  const query_reader& reader;
  const json_value& value;
};

struct match_option {
  std::string_view name;
  option_group group;
  void (*read)(option_source in, match_request& out);
};

// clang-format off
constexpr auto match_options = std::to_array<match_option>({
    {"query", text_group,
     [](auto in, auto& out) { out.text = operand::from(in.value); }},
    {"operator", logic_group,
     [](auto in, auto& out) { out.options.needs_all_terms = read_operator(in.value); }},
    {"fields", field_list_group,
     [](auto in, auto& out) { out.fields = read_field_list(in.value); }},
    {"minimum_should_match", logic_group,
     [](auto in, auto& out) { out.options.minimum = read_minimum(in.value); }},
    {"slop", slop_group, [](auto in, auto& out) {
       if (in.value.as_integer() < 0)
         throw error{errors::illegal_argument, "No negative slop allowed."};
       out.options.slop = read_at_least(in.value, 0);
     }},
    {"type", field_types_group,
     [](auto in, auto& out) { out.type = read_multi_field_type(in.value); }},
    {"tie_breaker", field_types_group,
     [](auto in, auto& out) { out.tie_breaker = static_cast<float>(in.value.as_double()); }},
    {"analyzer", analysis_group, [](auto in, auto& out) {
       out.options.chain = read_analyzer(in.reader, out.query_type, in.value);
     }},
    {"fuzziness", fuzzy_group,
     [](auto in, auto& out) { out.options.edits.emplace(in.value.as_text()); }},
    {"prefix_length", fuzzy_group,
     [](auto in, auto& out) { out.options.spelling.prefix_length = read_at_least(in.value, 0); }},
    {"fuzzy_transpositions", fuzzy_group,
     [](auto in, auto& out) { out.options.spelling.transpositions = in.value.as_bool(); }},
    {"fuzzy_rewrite", fuzzy_group, [](auto in, auto& out) {
       if (!in.value.is(json_kind::null))
         out.options.spelling.rewrite = parse_rewrite(in.value.as_text());
     }},
    {"max_expansions", expansions_group,
     [](auto in, auto& out) { out.options.spelling.max_expansions = read_at_least(in.value, 1); }},
    {"zero_terms_query", zero_terms_group,
     [](auto in, auto& out) { out.options.if_empty = read_zero_terms(in.value); }},
    {"auto_generate_synonyms_phrase_query", synonyms_group,
     [](auto in, auto& out) { out.options.has_synonym_phrases = in.value.as_bool(); }},
    {"lenient", leniency_group,
     [](auto in, auto& out) { out.lenient = in.value.as_bool(); }},
});
// clang-format on

void read_options(query_reader& reader, const json_value& options, unsigned groups,
                  match_request& request) {
  for (const json_value& option : options) {
    const auto* known = std::ranges::find(match_options, option.key(), &match_option::name);
    if (known != match_options.end() && (known->group & (groups | text_group)) != 0)
      known->read({reader, option}, request);
    else
      reader.read_common_option(request.query_type, option, request.boost);
  }
}

query read_in_one_field(query_reader& reader, const json_value& body, text_form form,
                        unsigned groups) {
  constexpr std::string_view no_text = "No text specified for text query";
  if (body.empty())
    throw error{errors::parsing, std::string{no_text}};
  const json_value& target = only_field(body);
  match_request request{body.key()};
  if (target.is(json_kind::object))
    read_options(reader, target, groups | analysis_group, request);
  else if (!target.is(json_kind::null))
    request.text = operand::from(target);
  if (!request.text)
    throw error{errors::parsing, std::string{no_text}};

  const field_mapping* field = reader.find(target.key());
  if (field == nullptr)
    return {};
  request.options.form = form;
  request.options.lenient = request.lenient.value_or(false);
  const auto build = [&] { return *text_in_field(reader, *field, *request.text, request.options); };
  return boosted(reader.on_index(build), request.boost);
}

void check_multi_match(const match_request& request) {
  if (!request.text)
    throw error{errors::parsing, "No text specified for multi_match query"};
  const text_form form = request.type.form;
  if (request.options.edits && (request.type.crosses_fields || form == text_form::phrase ||
                                form == text_form::phrase_prefix))
    throw error{errors::parsing, "Fuzziness not allowed for type [{}]", request.type.name};
  if (request.options.slop != 0 && form == text_form::terms_and_prefix)
    throw error{errors::parsing, "[slop] not allowed for type [{}]", request.type.name};
}

/// Throws a 400 unless the fields can be scored as if they were one.
void require_combinable(field_span fields) {
  const field_mapping& first = *fields.front().field;
  for (const weighted_field& each : fields) {
    const field_mapping& field = *each.field;
    if (field.type != field_type::text || field.is_unscored)
      throw error{errors::illegal_argument,
                  "Field [{}] of type [{}] does not support [combined_fields] queries", field.name,
                  field.type_name};
    require_searchable(field);
    if (field.similarity.kind != similarity_kind::bm25)
      throw error{errors::illegal_argument,
                  "[combined_fields] queries can only be used with the [BM25] similarity"};
    if (field.similarity.bm25.k1 != first.similarity.bm25.k1 ||
        field.similarity.bm25.b != first.similarity.bm25.b)
      throw error{errors::illegal_argument,
                  "[combined_fields] queries cannot be used with per-field similarities"};
    if (field.search_analyzer != first.search_analyzer)
      throw error{errors::illegal_argument,
                  "All fields in [combined_fields] query must have the same search analyzer"};
    if (field.layout.norms != first.layout.norms)
      throw error{errors::illegal_argument,
                  "[combined_fields] requires norms to be consistent across fields: some fields "
                  "cannot have norms enabled, while others have norms disabled"};
  }
}

}  // namespace

query read_match(query_reader& reader, const json_value& body) {
  return read_in_one_field(reader, body, text_form::terms,
                           logic_group | fuzzy_group | expansions_group | zero_terms_group |
                               synonyms_group | leniency_group);
}

query read_match_bool_prefix(query_reader& reader, const json_value& body) {
  return read_in_one_field(reader, body, text_form::terms_and_prefix,
                           logic_group | fuzzy_group | expansions_group);
}

query read_match_phrase(query_reader& reader, const json_value& body) {
  return read_in_one_field(reader, body, text_form::phrase, slop_group | zero_terms_group);
}

query read_match_phrase_prefix(query_reader& reader, const json_value& body) {
  return read_in_one_field(reader, body, text_form::phrase_prefix,
                           slop_group | zero_terms_group | expansions_group);
}

query read_multi_match(query_reader& reader, const json_value& body) {
  constexpr unsigned every_group = ~0U;
  match_request request{body.key()};
  read_options(reader, body, every_group, request);
  check_multi_match(request);
  if (reader.fields() == nullptr)
    return {};

  const auto build = [&] {
    if (request.fields.empty())
      request.fields = default_fields(*reader.fields());
    request.options.lenient = request.lenient.value_or(has_all_fields(request.fields));
    request.type.tie_breaker = request.tie_breaker.value_or(request.type.tie_breaker);
    return *text_in_fields(reader, resolve_fields(*reader.fields(), request.fields), request.type,
                           *request.text, std::move(request.options));
  };
  return boosted(reader.on_index(build), request.boost);
}

query read_combined_fields(query_reader& reader, const json_value& body) {
  match_request request{body.key()};
  read_options(reader, body, field_list_group | logic_group | zero_terms_group | synonyms_group,
               request);
  if (!request.text)
    throw error{errors::illegal_argument, "Required [query]"};
  if (request.fields.empty())
    throw error{errors::illegal_argument,
                "In [combined_fields] query, at least one field must be provided"};
  for (const weighted_pattern& each : request.fields)
    if (each.boost < 1)
      throw error{errors::illegal_argument, "[combined_fields] requires field boosts to be >= 1.0"};
  if (reader.fields() == nullptr)
    return {};

  const auto build = [&] {
    const std::vector<weighted_field> fields = resolve_fields(*reader.fields(), request.fields);
    if (fields.empty())
      return query{};
    require_combinable(fields);
    return *text_in_blend(reader, fields, field_blend::combined, 0, *request.text, request.options);
  };
  return boosted(reader.on_index(build), request.boost);
}

}  // namespace troupe
