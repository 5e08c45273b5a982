#include <string>
#include <utility>

#include "engine/base/date_math.hpp"
#include "engine/base/error.hpp"
#include "engine/mapping/field_extras.hpp"
#include "engine/mapping/field_values.hpp"
#include "engine/mapping/range_values.hpp"
#include "engine/query/description.hpp"
#include "engine/query/field_queries.hpp"

namespace troupe {
namespace {

std::int64_t whole_key(std::string_view text) {
  const whole_number number = parse_whole(text);
  if (number.remainder != 0)
    throw error{errors::illegal_argument, "Value [{}] {}", text.substr(0, 256),
                number.overflowed ? "is out of range for a long" : "has a decimal part"};
  return number.value;
}

/// One end of `range` as it was given, whether or not it is included.
std::string given_bound(const field_mapping& bounds, const value_range& range, bool is_upper,
                        std::int64_t now) {
  const range_bound& end = is_upper ? range.upper : range.lower;
  if (!end.value)
    return extreme_bound(bounds, is_upper);
  const std::string_view text = end.value->text;
  if (bounds.type == field_type::ip)
    return parse_term(bounds, text);
  if (bounds.type == field_type::date)
    return bound_of_key(parse_date_math(text, range.format ? *range.format : *bounds.format, now,
                                        {range.zone, is_upper == end.inclusive}));
  return bound_of_key(is_real(bounds.type) ? parse_real_key(bounds.type, text) : whole_key(text));
}

}  // namespace

query related_to(const field_mapping& field, const value_range& range,
                 const query_context& context) {
  const field_mapping& bounds = *field.extras->lower;
  range_relation_query wanted{&field, given_bound(bounds, range, false, context.now),
                              given_bound(bounds, range, true, context.now), range.relation};
  if (wanted.min > wanted.max)
    throw error{errors::illegal_argument,
                "Range query `from` value ({}) is greater than `to` value ({})",
                spell_bound(bounds, wanted.min), spell_bound(bounds, wanted.max)};
  const auto narrow = [](const range_bound& end, std::string& bound, bool upward) {
    return !end.value || end.inclusive || step_bound(bound, upward);
  };
  if (!narrow(range.lower, wanted.min, true) || !narrow(range.upper, wanted.max, false) ||
      wanted.min > wanted.max)
    return {};
  return {std::move(wanted)};
}

std::string describe(const range_relation_query& node) {
  const field_mapping& bounds = *node.field->extras->lower;
  return fmt::format("{}:<ranges:[{} : {}]>", node.field->name, spell_bound(bounds, node.min),
                     spell_bound(bounds, node.max));
}

}  // namespace troupe
