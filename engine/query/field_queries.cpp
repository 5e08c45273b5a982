#include "engine/query/field_queries.hpp"

#include <algorithm>
#include <limits>

#include "engine/base/date_math.hpp"
#include "engine/base/error.hpp"
#include "engine/base/ip_address.hpp"
#include "engine/base/wildcard.hpp"
#include "engine/mapping/field_values.hpp"

namespace troupe {
namespace {

constexpr std::int64_t least_key = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t greatest_key = std::numeric_limits<std::int64_t>::max();

bool is_searched_by_key(const field_mapping& field) noexcept {
  return has_keys(field.type) && field.type != field_type::boolean;
}

std::string term_of(const field_mapping& field, std::string_view text) {
  return field.type == field_type::boolean ? std::string{boolean_term(parse_truth(text))}
                                           : parse_term(field, text);
}

/// A number is milliseconds, not a year, unless the format reads numbers in some other way.
std::int64_t instant_of(const field_mapping& field, operand value, const value_range& range,
                        bool round_up, std::int64_t now) {
  const date_format& format = range.format ? *range.format : *field.format;
  if (value.is_number && !range.format &&
      (format.name().find("epoch_millis") != std::string::npos || !format.try_parse(value.text)))
    return parse_whole(value.text).value;
  return parse_date_math(value.text, format, now, {range.zone, round_up});
}

/// The nearest key that lies within one end of `range`, whose inside is toward `inward`: 1 or -1.
/// Nothing if no key does.
std::optional<std::int64_t> innermost_key(const field_mapping& field, const value_range& range,
                                          int inward, std::int64_t now) {
  const range_bound& bound = inward > 0 ? range.lower : range.upper;
  if (!bound.value)
    return inward > 0 ? least_key : greatest_key;
  whole_number key;
  if (field.type == field_type::date)
    key.value = instant_of(field, *bound.value, range, (inward > 0) != bound.inclusive, now);
  else if (is_real(field.type))
    key.value = parse_real_key(compared_as(field.type), bound.value->text);
  else
    key = parse_whole(bound.value->text);
  const bool is_outside = key.remainder == 0 ? !bound.inclusive : key.remainder == inward;
  if (is_outside && __builtin_add_overflow(key.value, inward, &key.value))
    return std::nullopt;
  return key.value;
}

void add_keys(number_query& wanted, const value_range& range, std::int64_t now) {
  const auto min = innermost_key(*wanted.field, range, 1, now);
  const auto max = innermost_key(*wanted.field, range, -1, now);
  if (min && max && *min <= *max)
    wanted.ranges.push_back({*min, *max});
}

/// The least term that sorts after `term`.
std::string successor(std::string_view term) {
  return std::string{term} + '\0';
}

query any_term(const field_mapping& field, std::span<const operand> values) {
  std::vector<query> alternatives;
  term_set_query exact{&field, {}};
  exact.terms.reserve(values.size());
  for (const operand& value : values) {
    if (field.type == field_type::ip && value.text.find('/') != std::string_view::npos) {
      const ip_range block = parse_cidr(value.text);
      alternatives.push_back({term_range_query{&field, std::string{block.first.bytes()},
                                               successor(block.last.bytes())}});
    } else {
      exact.terms.push_back(term_of(field, value.text));
    }
  }
  if (!exact.terms.empty())
    alternatives.push_back({std::move(exact)});
  return any_of(std::move(alternatives));
}

}  // namespace

void require_searchable(const field_mapping& field) {
  if (field.type == field_type::binary)
    throw error{errors::query_shard, "Binary fields do not support searching"};
  if (!field.indexed && !field.doc_values)
    throw error{errors::illegal_argument, "Cannot search on field [{}] since it is not indexed{}.",
                field.name, field.type == field_type::text ? "" : " nor has doc values"};
}

query equal_to(const field_mapping& field, operand value, const query_context& context) {
  const bool is_scored = field.type == field_type::text || field.type == field_type::keyword ||
                         field.type == field_type::boolean;
  if (is_scored && field.indexed)
    return {term_query{&field, term_of(field, value.text)}};
  return equal_to_any(field, {&value, 1}, context);
}

query equal_to_any(const field_mapping& field, std::span<const operand> values,
                   const query_context& context) {
  require_searchable(field);
  if (field.type == field_type::index_name) {
    const auto names_index = [&context](const operand& value) {
      return matches_wildcard(value.text, context.index_name);
    };
    return std::ranges::any_of(values, names_index) ? query{match_all_query{}} : query{};
  }
  if (!is_searched_by_key(field))
    return any_term(field, values);
  number_query wanted{&field, {}};
  for (const operand& value : values) {
    if (is_real(field.type)) {
      const std::int64_t key = parse_real_key(field.type, value.text);
      wanted.ranges.push_back({key, key});
    } else {
      add_keys(wanted, {.lower = {value}, .upper = {value}}, context.now);
    }
  }
  return {std::move(wanted)};
}

query within(const field_mapping& field, const value_range& range, const query_context& context) {
  if (!range.lower.value && !range.upper.value)
    return has_value(field);
  require_searchable(field);
  if (field.type == field_type::id || field.type == field_type::index_name)
    throw error{errors::illegal_argument,
                "Field [{0}] of type [{0}] does not support range queries", field.name};
  if (is_searched_by_key(field)) {
    number_query wanted{&field, {}};
    add_keys(wanted, range, context.now);
    return {std::move(wanted)};
  }
  term_range_query wanted{&field, {}, {}};
  if (range.lower.value) {
    const std::string term = term_of(field, range.lower.value->text);
    wanted.from = range.lower.inclusive ? term : successor(term);
  }
  if (range.upper.value) {
    const std::string term = term_of(field, range.upper.value->text);
    wanted.below = range.upper.inclusive ? successor(term) : term;
  }
  if (wanted.below && *wanted.below <= wanted.from)
    return {};
  return {std::move(wanted)};
}

query has_value(const field_mapping& field) {
  for (const std::string_view always : {id_field, index_name_field, seq_no_field, version_field})
    if (field.name == always)
      return {match_all_query{}};
  return {exists_query{&field}};
}

query any_of(std::vector<query> alternatives) {
  if (alternatives.size() <= 1)
    return alternatives.empty() ? query{} : std::move(alternatives.front());
  bool_query either;
  either.should = std::move(alternatives);
  constant_score_query constant;
  constant.filter.push_back({std::move(either)});
  return {std::move(constant)};
}

}  // namespace troupe
