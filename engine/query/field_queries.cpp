#include "engine/query/field_queries.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/base/date_math.hpp"
#include "engine/base/error.hpp"
#include "engine/base/ip_address.hpp"
#include "engine/base/wildcard.hpp"
#include "engine/mapping/field_extras.hpp"
#include "engine/mapping/field_values.hpp"
#include "engine/mapping/flattened_keys.hpp"
#include "engine/mapping/number_key.hpp"
#include "engine/query/query_reader.hpp"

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
precise_instant instant_of(const field_mapping& field, operand value, const value_range& range,
                           bool round_up, std::int64_t now) {
  const date_format& format = range.format ? *range.format : *field.format;
  if (value.is_number && !range.format &&
      (format.name().find("epoch_millis") != std::string::npos || !format.try_parse(value.text)))
    return {parse_whole(value.text).value, round_up ? 999'999 : 0};
  return parse_precise_date_math(value.text, format, now, {range.zone, round_up});
}

/// The product of the decimals as they are spelled, so that 0.57 times 100 is 57 and no less.
whole_number scaled(const field_mapping& field, std::string_view text) {
  const double number = double_of_key(parse_real_key(field_type::float64, text));
  const auto product = static_cast<double>(as_spelled(number) * as_spelled(field.scaling_factor));
  const bool is_whole = product == std::trunc(product) && std::abs(product) < 0x1p63;
  const int sign = product < 0 ? -1 : 1;
  return {saturated_integer(product), is_whole ? 0 : sign};
}

/// A bound that is too large for a float lies beyond every value.
std::int64_t float_bound(std::string_view text) {
  const double number = double_of_key(parse_real_key(field_type::float64, text));
  if (std::isinf(static_cast<float>(number)))
    return extreme_key(field_type::float32, number > 0);
  return parse_real_key(field_type::float32, text);
}

/// Where a bound lies among a field's keys: at one, or between two.
whole_number place_of(const field_mapping& field, operand value, const value_range& range,
                      bool round_up, std::int64_t now) {
  if (is_date(field.type)) {
    const precise_instant instant = instant_of(field, value, range, round_up, now);
    if (field.type == field_type::date)
      return {instant.millis};
    if (const auto nanos = instant.in_nanos())
      return {*nanos};
    return instant.millis < 0 ? whole_number{0, -1} : whole_number{greatest_key, 1};
  }
  if (compared_as(field.type) == field_type::float32)
    return {float_bound(value.text)};
  if (field.type == field_type::float64)
    return {parse_real_key(field.type, value.text)};
  if (field.type == field_type::scaled_float)
    return scaled(field, value.text);
  if (field.type == field_type::uint64)
    if (const auto number = try_parse_unsigned(value.text))
      return *number;
  return parse_whole(value.text);
}

/// The nearest key that lies within one end of `range`, whose inside is toward `inward`: 1 or -1.
/// Nothing if no key does.
std::optional<std::int64_t> innermost_key(const field_mapping& field, const value_range& range,
                                          int inward, std::int64_t now) {
  const range_bound& bound = inward > 0 ? range.lower : range.upper;
  if (!bound.value)
    return inward > 0 ? least_key : greatest_key;
  whole_number key = place_of(field, *bound.value, range, (inward > 0) != bound.inclusive, now);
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

query any_key(const field_mapping& field, std::span<const operand> values, std::int64_t now) {
  number_query wanted{&field, {}};
  for (const operand& value : values) {
    if (is_real(field.type) || field.type == field_type::scaled_float) {
      const std::int64_t key = is_real(field.type) ? parse_real_key(field.type, value.text)
                                                   : parse_scaled_key(field, value.text);
      wanted.ranges.push_back({key, key});
    } else {
      add_keys(wanted, {.lower = {value}, .upper = {value}}, now);
    }
  }
  return {std::move(wanted)};
}

query any_range_around(const field_mapping& field, std::span<const operand> values,
                       const query_context& context) {
  if (values.size() > query_reader::max_clauses)
    throw error{errors::too_many_clauses, "A field of ranges can be asked for at most {} values",
                query_reader::max_clauses};
  std::vector<query> alternatives;
  alternatives.reserve(values.size());
  for (const operand& value : values)
    alternatives.push_back(related_to(field, {.lower = {value}, .upper = {value}}, context));
  return any_of(std::move(alternatives));
}

query all_if(bool matches) {
  return matches ? query{match_all_query{}} : query{};
}

/// All the terms of a field, or of one key of a `flattened` field.
term_range_query all_terms(const field_mapping& field) {
  term_range_query all{&field, field.term_prefix, {}};
  if (!field.term_prefix.empty())
    all.below.emplace(field.term_prefix).back() = '\1';
  return all;
}

term_range_query terms_within(const field_mapping& field, const value_range& range) {
  term_range_query wanted = all_terms(field);
  if (range.lower.value) {
    const std::string term = term_of(field, range.lower.value->text);
    wanted.from = range.lower.inclusive ? term : successor(term);
  }
  if (range.upper.value) {
    const std::string term = term_of(field, range.upper.value->text);
    wanted.below = range.upper.inclusive ? successor(term) : term;
  }
  return wanted;
}

void require_room_for_key(const field_mapping& field) {
  if (field.extras && field.extras->is_past_key_limit)
    throw error{errors::illegal_argument,
                "Requests name too many keys of [flattened] fields: they may take [{}] bytes",
                flattened_keys::max_bytes};
}

}  // namespace

void require_searchable(const field_mapping& field) {
  if (field.type == field_type::binary)
    throw error{errors::query_shard, "Binary fields do not support searching"};
  if (field.indexed || field.doc_values)
    return;
  require_room_for_key(field);
  throw error{errors::illegal_argument, "Cannot search on field [{}] since it is not indexed{}.",
              field.name, field.type == field_type::text ? "" : " nor has doc values"};
}

std::optional<std::string_view> constant_of(const field_mapping& field,
                                            const query_context& context) {
  if (field.type == field_type::index_name)
    return context.index_name;
  return field.extras->constant;
}

query equal_to(const field_mapping& field, operand value, const query_context& context) {
  const bool is_scored = field.type == field_type::text || field.type == field_type::boolean ||
                         (field.type == field_type::keyword && !field.is_unscored);
  if (is_scored && field.indexed)
    return {term_query{&field, term_of(field, value.text)}};
  return equal_to_any(field, {&value, 1}, context);
}

query equal_to_any(const field_mapping& field, std::span<const operand> values,
                   const query_context& context) {
  require_searchable(field);
  if (is_constant(field.type)) {
    const std::optional<std::string_view> constant = constant_of(field, context);
    return all_if(constant && std::ranges::any_of(values, [&constant](const operand& value) {
                    return matches_wildcard(value.text, *constant);
                  }));
  }
  switch (field.type) {
    case field_type::geo_point:
      throw error{errors::query_shard,
                  "Geometry fields do not support exact searching, use dedicated geometry queries "
                  "instead: [{}]",
                  field.name};
    case field_type::completion:
      return {};
    case field_type::range:
      return any_range_around(field, values, context);
    default:
      return is_searched_by_key(field) ? any_key(field, values, context.now)
                                       : any_term(field, values);
  }
}

query within(const field_mapping& field, const value_range& range, const query_context& context) {
  if (!range.lower.value && !range.upper.value)
    return has_value(field);
  require_searchable(field);
  if (field.type == field_type::id || field.type == field_type::index_name ||
      field.type == field_type::geo_point)
    throw error{errors::illegal_argument, "Field [{}] of type [{}] does not support range queries",
                field.name, field.type_name};
  if (field.type == field_type::range)
    return related_to(field, range, context);
  if (is_searched_by_key(field)) {
    number_query wanted{&field, {}};
    add_keys(wanted, range, context.now);
    return {std::move(wanted)};
  }
  if (!context.allows_expensive &&
      (field.type == field_type::text || field.type == field_type::keyword))
    throw error{errors::illegal_argument,
                "[range] queries on [text] or [keyword] fields cannot be executed when "
                "'search.allow_expensive_queries' is set to false."};
  term_range_query wanted = terms_within(field, range);
  if (field.type == field_type::completion || (wanted.below && *wanted.below <= wanted.from))
    return {};
  if (field.type != field_type::constant_keyword)
    return {std::move(wanted)};
  const std::optional<std::string>& constant = field.extras->constant;
  return all_if(constant && *constant >= wanted.from &&
                (!wanted.below || *constant < *wanted.below));
}

query has_value(const field_mapping& field) {
  for (const std::string_view always : {id_field, index_name_field, seq_no_field, version_field})
    if (field.name == always)
      return {match_all_query{}};
  require_room_for_key(field);
  if (field.type == field_type::constant_keyword)
    return all_if(field.extras->constant.has_value());
  if (field.term_prefix.empty())
    return {exists_query{&field}};
  return field.indexed || field.doc_values ? query{all_terms(field)} : query{};
}

query has_value_under(query_reader& reader, std::string_view name) {
  if (reader.fields() == nullptr)
    return {};
  if (name == "_source")
    throw error{errors::query_shard, "The _source field is not searchable"};
  std::vector<const field_mapping*> fields = reader.fields()->matching(name);
  if (fields.empty())
    fields = reader.fields()->matching(std::string{name} + ".*");
  reader.count_clauses(fields.size() > 1 ? fields.size() : 0);
  std::vector<query> alternatives;
  alternatives.reserve(fields.size());
  for (const field_mapping* field : fields)
    alternatives.push_back(has_value(*field));
  return any_of(std::move(alternatives));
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
