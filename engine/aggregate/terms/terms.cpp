#include "engine/aggregate/terms/terms.hpp"

#include <algorithm>
#include <limits>
#include <string_view>

#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"

namespace troupe::aggregate {
namespace {

constexpr std::size_t max_multi_terms_fields = 64;

std::int64_t terms_number(const definition& given, const json_value& option, std::string_view label,
                          std::int64_t least) {
  const std::int64_t number = option.as_integer();
  if (number < least)
    throw error{errors::malformed_json, "[{}] failed to parse field [{}]", given.body.key(),
                option.key()}
        .caused_by(error{errors::illegal_argument,
                         "[{}] must be greater than {}0. Found [{}] in [{}]", label,
                         least == 0 ? "or equal to " : "", number, given.name});
  return number;
}

std::size_t terms_size(const definition& given, const json_value& option, std::string_view label) {
  return static_cast<std::size_t>(std::min<std::int64_t>(terms_number(given, option, label, 1),
                                                         std::numeric_limits<std::int32_t>::max()));
}

void require_terms_hint(const json_value& option, std::string_view one, std::string_view other) {
  if (option.as_text() != one && option.as_text() != other)
    throw error{errors::illegal_argument,
                "Unknown `{}`: [{}], expected any of [{}, {}]",
                option.key(),
                option.text(),
                one,
                other};
}

void read_terms_option(const definition& given, const json_value& option, terms_aggregation& into) {
  const std::string_view name = option.key();
  if (name == "size")
    into.size = terms_size(given, option, "size");
  else if (name == "shard_size")
    into.shard_size = terms_size(given, option, "shardSize");
  else if (name == "min_doc_count")
    into.min_doc_count = terms_number(given, option, "minDocCount", 0);
  else if (name == "shard_min_doc_count")
    into.shard_min_doc_count = terms_number(given, option, "shardMinDocCount", 0);
  else if (name == "show_term_doc_count_error")
    into.shows_errors = option.as_bool();
  else if (name == "order")
    into.order = bucket_order::read(option);
  else if (name == "collect_mode")
    require_terms_hint(option, "depth_first", "breadth_first");
  else if (name == "execution_hint")
    require_terms_hint(option, "map", "global_ordinals");
  else
    given.refuse(option);
}

}  // namespace

std::unique_ptr<aggregation> read_terms(const definition& given) {
  auto made = std::make_unique<terms_aggregation>();
  value_request& field = made->fields.emplace_back();
  for (const json_value& option : given.body.as_object())
    if (!field.read(option) && !made->selection.read(option))
      read_terms_option(given, option, *made);
  field.require_field();
  made->selection.check();
  return made;
}

std::unique_ptr<aggregation> read_multi_terms(const definition& given) {
  auto made = std::make_unique<terms_aggregation>();
  for (const json_value& option : given.body.as_object()) {
    if (option.key() != "terms") {
      read_terms_option(given, option, *made);
      continue;
    }
    for (const json_value& term : option.as_array()) {
      value_request& field = made->fields.emplace_back();
      for (const json_value& member : term.as_object())
        if (!field.read(member))
          given.refuse(member);
      field.require_field();
    }
  }
  if (made->fields.size() < 2)
    throw error{errors::illegal_argument,
                "multi term aggregation must has at least 2 terms. Found [{}] in [{}]{}",
                made->fields.size(), given.name,
                made->fields.empty() ? "" : " Use terms aggregation for single term aggregation"};
  if (made->fields.size() > max_multi_terms_fields)
    throw error{errors::illegal_argument, "[multi_terms] takes at most [{}] terms",
                max_multi_terms_fields};
  return made;
}

}  // namespace troupe::aggregate
