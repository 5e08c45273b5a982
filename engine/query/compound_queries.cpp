#include "engine/query/compound_queries.hpp"

#include <absl/strings/escaping.h>

#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "engine/query/minimum_should_match.hpp"
#include "engine/query/query_reader.hpp"

namespace troupe {
namespace {

std::vector<query>* clauses_named(bool_query& combined, std::string_view name) noexcept {
  if (name == "must")
    return &combined.must;
  if (name == "filter")
    return &combined.filter;
  return name == "should" ? &combined.should : nullptr;
}

void read_clauses(query_reader& reader, const json_value& given, std::vector<query>& clauses) {
  if (given.is(json_kind::array)) {
    reader.count_clauses(given.size());
    clauses.reserve(given.size());
    for (const json_value& clause : given)
      clauses.push_back(reader.read(clause));
  } else if (!given.is(json_kind::null)) {
    reader.count_clauses(1);
    clauses.push_back(reader.read(given));
  }
}

/// No hit matches these, so they have no inner hits to show.
void read_conditions(query_reader& reader, const json_value& given, std::vector<query>& clauses) {
  const std::size_t earlier = reader.extras().inner_hits.size();
  read_clauses(reader, given, clauses);
  reader.extras().inner_hits.resize(earlier);
}

query with_common_options(query_reader& reader, query plain, const json_value& body) {
  for (const json_value& option : body)
    reader.read_common_option(body.key(), option, plain.boost);
  return plain;
}

}  // namespace

float checked_tie_breaker(float tie_breaker) {
  if (tie_breaker >= 0 && tie_breaker <= 1)
    return tie_breaker;
  throw error{errors::illegal_argument, "tieBreakerMultiplier must be in [0, 1]"};
}

query best_of(query_reader& reader, std::vector<query> clauses, float tie_breaker) {
  if (clauses.size() <= 1)
    return clauses.empty() ? query{} : std::move(clauses.front());
  reader.count_clauses(clauses.size() - 1);
  std::erase(clauses, query{});
  return {dis_max_query{std::move(clauses), checked_tie_breaker(tie_breaker)}};
}

query joined(query_reader& reader, std::vector<query> clauses, bool needs_all) {
  reader.count_clauses(clauses.empty() ? 0 : clauses.size() - 1);
  bool_query combined;
  (needs_all ? combined.must : combined.should) = std::move(clauses);
  return {std::move(combined)};
}

query either_of(query_reader& reader, std::vector<query> clauses) {
  return clauses.size() == 1 ? std::move(clauses.front())
                             : joined(reader, std::move(clauses), false);
}

void require_minimum(query& wanted, std::optional<std::string_view> rule) {
  if (auto* combined = std::get_if<bool_query>(&wanted.node); combined != nullptr && rule)
    combined->minimum_should_match = minimum_should_match(*rule, combined->should.size());
}

query read_bool(query_reader& reader, const json_value& body) {
  bool_query combined;
  std::optional<std::string_view> minimum;
  bool adjusts_pure_negative = true;
  float boost = 1;
  for (const json_value& option : body) {
    if (option.key() == "must_not")
      read_conditions(reader, option, combined.must_not);
    else if (std::vector<query>* clauses = clauses_named(combined, option.key()))
      read_clauses(reader, option, *clauses);
    else if (option.key() == "adjust_pure_negative")
      adjusts_pure_negative = option.as_bool();
    else if (option.key() != "minimum_should_match")
      reader.read_common_option("bool", option, boost);
    else if (!option.is(json_kind::null))
      minimum = option.as_text();
  }
  if (minimum)
    combined.minimum_should_match = minimum_should_match(*minimum, combined.should.size());
  if (combined.must.empty() && combined.filter.empty() && combined.should.empty()) {
    if (combined.must_not.empty())
      return {match_all_query{}, boost};
    if (adjusts_pure_negative) {
      combined.filter.push_back({match_all_query{}});
      combined.minimum_should_match = 0;
    }
  }
  return {std::move(combined), boost};
}

query read_constant_score(query_reader& reader, const json_value& body) {
  constant_score_query constant;
  float boost = 1;
  for (const json_value& option : body) {
    if (option.key() == "filter")
      constant.filter.push_back(reader.read(option));
    else
      reader.read_common_option("constant_score", option, boost);
  }
  if (constant.filter.empty())
    throw error{errors::parsing, "[constant_score] requires a 'filter' element"};
  return {std::move(constant), boost};
}

query read_dis_max(query_reader& reader, const json_value& body) {
  dis_max_query best;
  float boost = 1;
  for (const json_value& option : body) {
    if (option.key() == "queries")
      read_clauses(reader, option, best.clauses);
    else if (option.key() == "tie_breaker")
      best.tie_breaker = checked_tie_breaker(static_cast<float>(option.as_double()));
    else
      reader.read_common_option("dis_max", option, boost);
  }
  if (body.find("queries") == nullptr)
    throw error{errors::parsing, "[dis_max] requires 'queries' field with at least one clause"};
  return best.clauses.empty() ? query{} : query{std::move(best), boost};
}

query read_boosting(query_reader& reader, const json_value& body) {
  boosting_query demoting{{}, -1};
  float boost = 1;
  for (const json_value& option : body) {
    if (option.key() == "negative_boost")
      demoting.negative_boost = static_cast<float>(option.as_double());
    else if (option.key() != "positive" && option.key() != "negative")
      reader.read_common_option("boosting", option, boost);
  }
  reader.count_clauses(1);
  for (const std::string_view name : {"positive", "negative"}) {
    const json_value* clause = body.find(name);
    if (clause == nullptr)
      throw error{errors::parsing, "[boosting] query requires '{}' query to be set'", name};
    demoting.clauses.push_back(reader.read(*clause));
  }
  if (demoting.negative_boost < 0 || !std::isfinite(demoting.negative_boost))
    throw error{errors::parsing,
                "[boosting] query requires 'negative_boost' to be set to be a positive value'"};
  return {std::move(demoting), boost};
}

query read_wrapper(query_reader& reader, const json_value& body) {
  for (const json_value& option : body)
    if (option.key() != "query")
      throw error{errors::parsing, "[wrapper] query malformed, expected `query` but was {}",
                  option.key()};
  if (body.empty())
    throw error{errors::parsing, "[wrapper] query malformed"};
  const std::string_view encoded = body.begin()->as_text();
  std::string json;
  if (!absl::Base64Unescape({encoded.data(), encoded.size()}, &json) || json.empty())
    throw error{errors::parsing, "[wrapper] query must be a query in JSON, encoded as Base64"};
  const auto wrapped = std::make_shared<const json_document>(json);
  const std::size_t earlier = reader.extras().inner_hits.size();
  query wanted = reader.read(wrapped->root());
  for (nested_inner_hits& added : std::span{reader.extras().inner_hits}.subspan(earlier))
    if (!added.owner)
      added.owner = wrapped;
  return wanted;
}

query read_match_all(query_reader& reader, const json_value& body) {
  return with_common_options(reader, {match_all_query{}}, body);
}

query read_match_none(query_reader& reader, const json_value& body) {
  return with_common_options(reader, {match_none_query{}}, body);
}

}  // namespace troupe
