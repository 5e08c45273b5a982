#include "engine/query/query_parser.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/base/suggestion.hpp"
#include "engine/query/query_reader.hpp"

namespace troupe {
namespace {

constexpr error_kind too_many_clauses{"too_many_clauses", 400};

struct query_type {
  std::string_view name;
  query (*read)(query_reader&, const json_value&);
};

constexpr auto query_types = std::to_array<query_type>({
    {"bool", read_bool},
    {"constant_score", read_constant_score},
    {"exists", read_exists},
    {"ids", read_ids},
    {"match", read_match},
    {"match_all", read_match_all},
    {"match_none", read_match_none},
    {"match_phrase", read_match_phrase},
    {"range", read_range},
    {"term", read_term},
    {"terms", read_terms},
});

/// Elasticsearch's other queries, so that an error can tell them from a misspelling.
constexpr std::string_view other_types =
    " boosting combined_fields dis_max distance_feature function_score fuzzy geo_bounding_box"
    " geo_distance geo_polygon geo_shape has_child has_parent intervals knn match_bool_prefix"
    " match_phrase_prefix more_like_this multi_match nested parent_id percolate pinned prefix"
    " query_string rank_feature regexp script script_score simple_query_string span_containing"
    " span_first span_multi span_near span_not span_or span_term span_within terms_set wildcard"
    " wrapper ";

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
  query result = type.read(*this, body);
  --depth_;
  return result;
}

void query_reader::count_clauses(std::size_t count) {
  clauses_ += count;
  if (clauses_ > max_clauses)
    throw error{too_many_clauses, "Query contains too many clauses; maxClauseCount is set to {}",
                max_clauses};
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

void read_common_option(std::string_view type, const json_value& option, float& boost) {
  if (option.key() == "_name")
    refuse_for_now(type, option.key());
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

query parse_query(const json_value& clause, const mapping& fields, const query_context& context) {
  return query_reader{&fields, context}.read(clause);
}

void check_query(const json_value& clause) {
  static_cast<void>(query_reader{nullptr, {}}.read(clause));
}

}  // namespace troupe
