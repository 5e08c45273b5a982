#include <optional>

#include "engine/query/minimum_should_match.hpp"
#include "engine/query/query_reader.hpp"

namespace troupe {
namespace {

std::vector<query>* clauses_named(bool_query& combined, std::string_view name) noexcept {
  if (name == "must")
    return &combined.must;
  if (name == "filter")
    return &combined.filter;
  if (name == "should")
    return &combined.should;
  return name == "must_not" ? &combined.must_not : nullptr;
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

query with_common_options(query_reader& reader, query plain, const json_value& body) {
  for (const json_value& option : body)
    reader.read_common_option(body.key(), option, plain.boost);
  return plain;
}

}  // namespace

query read_bool(query_reader& reader, const json_value& body) {
  bool_query combined;
  std::optional<std::string_view> minimum;
  bool adjusts_pure_negative = true;
  float boost = 1;
  for (const json_value& option : body) {
    if (std::vector<query>* clauses = clauses_named(combined, option.key()))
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

query read_match_all(query_reader& reader, const json_value& body) {
  return with_common_options(reader, {match_all_query{}}, body);
}

query read_match_none(query_reader& reader, const json_value& body) {
  return with_common_options(reader, {match_none_query{}}, body);
}

}  // namespace troupe
