#include "engine/query/query_parser.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "engine/base/suggestion.hpp"
#include "engine/query/query_reader.hpp"

namespace troupe {
namespace {

struct query_type {
  std::string_view name;
  query (*read)(query_reader&, const json_value&);
};

constexpr auto query_types = std::to_array<query_type>({
    {"bool", read_bool},
    {"boosting", read_boosting},
    {"combined_fields", read_combined_fields},
    {"constant_score", read_constant_score},
    {"dis_max", read_dis_max},
    {"distance_feature", read_distance_feature},
    {"exists", read_exists},
    {"function_score", read_function_score},
    {"fuzzy", read_fuzzy},
    {"geo_bounding_box", read_geo_bounding_box},
    {"geo_distance", read_geo_distance},
    {"geo_polygon", read_geo_polygon},
    {"ids", read_ids},
    {"intervals", read_intervals},
    {"match", read_match},
    {"match_all", read_match_all},
    {"match_bool_prefix", read_match_bool_prefix},
    {"match_none", read_match_none},
    {"match_phrase", read_match_phrase},
    {"match_phrase_prefix", read_match_phrase_prefix},
    {"more_like_this", read_more_like_this},
    {"multi_match", read_multi_match},
    {"nested", read_nested},
    {"prefix", read_prefix},
    {"query_string", read_query_string},
    {"range", read_range},
    {"regexp", read_regexp},
    {"simple_query_string", read_simple_query_string},
    {"term", read_term},
    {"terms", read_terms},
    {"wildcard", read_wildcard},
    {"wrapper", read_wrapper},
});

/// Elasticsearch's other queries, so that an error can tell them from a misspelling.
constexpr std::string_view other_types =
    " geo_shape has_child has_parent knn parent_id percolate pinned rank_feature script"
    " script_score span_containing span_field_masking field_masking_span span_first span_multi"
    " span_near span_not span_or span_term span_within terms_set ";

const query_type& type_of(const json_value& body) {
  const auto* type = std::ranges::find(query_types, body.key(), &query_type::name);
  if (type != query_types.end())
    return *type;
  if (other_types.find(fmt::format(" {} ", body.key())) != std::string_view::npos)
    throw error{errors::parsing, "[{}] query is not supported yet", body.key()};
  std::array<std::string_view, query_types.size()> names;
  std::ranges::transform(query_types, names.begin(), &query_type::name);
  throw error{errors::parsing, "unknown query [{}]{}", body.key(), did_you_mean(body.key(), names)};
}

}  // namespace

query query_reader::read(const json_value& clause) {
  if (!clause.is(json_kind::object))
    throw error{errors::parsing, "[_na] query malformed, must start with start_object"};
  if (clause.empty())
    throw error{errors::illegal_argument, "query malformed, empty clause found in [{}]",
                clause.key()};
  const json_value& body = *clause.begin();
  if (!body.is(json_kind::object))
    throw error{errors::parsing, "[{}] query malformed, no start_object after query name",
                body.key()};
  const query_type& type = type_of(body);
  if (clause.size() > 1)
    throw error{errors::parsing,
                "[{}] malformed query, expected [END_OBJECT] but found [FIELD_NAME]", body.key()};
  if (++depth_ > max_depth)
    throw error{
        errors::illegal_argument,
        "The nested depth of the query exceeds the maximum nested depth for queries of [{}]",
        max_depth};
  const auto outer_name = std::exchange(name_, std::nullopt);
  query result = type.read(*this, body);
  if (const auto name = std::exchange(name_, outer_name))
    extras_.named.push_back({std::string{*name}, result});
  --depth_;
  return result;
}

void query_reader::count_clauses(std::size_t count) {
  clauses_ += count;
  if (clauses_ > max_clauses)
    throw error{errors::too_many_clauses,
                "Query contains too many clauses; maxClauseCount is set to {}", max_clauses};
}

void query_reader::count_text(std::string_view text, std::size_t fields) {
  constexpr std::size_t least_bytes = 16;  // Even an empty text takes time.
  text_bytes_ += std::max(text.size(), least_bytes) * fields;
  if (text_bytes_ > max_text_bytes)
    throw error{errors::illegal_argument,
                "Query contains too much text; the limit is [{}] bytes, summed over its fields",
                max_text_bytes};
}

error query_reader::index_failure(const error& cause) const {
  if (cause.is(errors::parse))
    return cause;
  error failure =
      cause.is(errors::query_shard)
          ? cause
          : error{errors::query_shard, "failed to create query: {}", cause.reason()}.caused_by(
                cause);
  return std::move(failure).with("index", std::string{context_.index_name});
}

const json_value* query_reader::look_up(document_reference reference) {
  if (fields_ == nullptr) {
    references_.push_back(std::move(reference));
    return nullptr;
  }
  if (reference.index.empty())
    reference.index = context_.index_name;
  for (const looked_up_document& document : context_.documents)
    if (document.reference == reference)
      return document.source;
  return nullptr;
}

void query_reader::require_expensive(std::string_view type, std::string_view hint) const {
  if (!context_.allows_expensive)
    throw error{errors::illegal_argument,
                "[{}] queries cannot be executed when 'search.allow_expensive_queries' is set to "
                "false.{}",
                type, hint};
}

void query_reader::read_common_option(std::string_view type, const json_value& option,
                                      float& boost) {
  if (option.key() == "_name") {
    name_ = option.as_text();
    return;
  }
  if (option.key() != "boost")
    throw error{errors::parsing, "[{}] query does not support [{}]", type, option.key()};
  boost = static_cast<float>(option.as_double());
  if (boost < 0 || !std::isfinite(boost))
    throw error{errors::illegal_argument,
                "negative [boost] are not allowed in [{}], nor infinite ones", type};
}

void refuse_for_now(std::string_view type, std::string_view feature) {
  throw error{errors::parsing, "[{}] query: [{}] is not supported yet", type, feature};
}

const json_value& only_field(const json_value& body) {
  if (body.empty() || body.begin()->key().empty())
    throw error{errors::illegal_argument, "field name is null or empty"};
  if (body.size() > 1)
    throw error{errors::parsing, "[{}] query doesn't support multiple fields, found [{}] and [{}]",
                body.key(), body.begin()->key(), std::next(body.begin())->key()};
  return *body.begin();
}

query parse_query(const json_value& clause, const mapping& fields, const query_context& context,
                  query_extras* extras) {
  query_reader reader{&fields, context};
  if (extras != nullptr)
    reader.extras() = std::move(*extras);
  query parsed = reader.read(clause);
  if (extras != nullptr)
    *extras = std::move(reader.extras());
  return parsed;
}

std::vector<document_reference> check_query(const json_value& clause) {
  const query_context context;
  query_reader reader{nullptr, context};
  static_cast<void>(reader.read(clause));
  return std::move(reader.references());
}

}  // namespace troupe
