#include "engine/mapping/range_values.hpp"

#include "engine/base/date_math.hpp"
#include "engine/base/error.hpp"
#include "engine/base/ip_address.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/mapping/field_extras.hpp"
#include "engine/mapping/field_values.hpp"
#include "engine/mapping/number_key.hpp"

namespace troupe {

std::string bound_of_key(std::int64_t key) {
  std::string bound(sizeof key, '\0');
  std::uint64_t rest = unsigned_of_key(key);
  for (auto byte = bound.rbegin(); byte != bound.rend(); ++byte, rest >>= 8)
    *byte = static_cast<char>(rest);
  return bound;
}

std::int64_t key_of_bound(std::string_view bound) noexcept {
  std::uint64_t value = 0;
  for (const char byte : bound)
    value = value << 8 | static_cast<unsigned char>(byte);
  return unsigned_key(value);
}

std::string extreme_bound(const field_mapping& bounds, bool greatest) {
  if (bounds.type == field_type::ip)
    return std::string(ip_address::size, greatest ? '\xFF' : '\0');
  return bound_of_key(extreme_key(bounds.type, greatest));
}

bool step_bound(std::string& bound, bool upward) noexcept {
  const char carrying = upward ? '\xFF' : '\0';
  for (std::size_t place = bound.size(); place-- > 0;) {
    const bool carries = bound[place] == carrying;
    bound[place] = static_cast<char>(bound[place] + (upward ? 1 : -1));
    if (!carries)
      return true;
  }
  return false;
}

std::string spell_bound(const field_mapping& bounds, std::string_view bound) {
  if (bounds.type == field_type::ip)
    return ip_address::from_bytes(bound).text();
  const std::int64_t key = key_of_bound(bound);
  if (bounds.type == field_type::float64)
    return java_spelling(double_of_key(key));
  return is_real(bounds.type) ? java_spelling(float_of_key(key)) : std::to_string(key);
}

std::string parse_bound(const field_mapping& bounds, const json_value& value) {
  const std::string_view text = value.as_text();
  if (bounds.type == field_type::ip)
    return parse_term(bounds, text);
  if (bounds.type != field_type::date)
    return bound_of_key(parse_key(bounds, value));
  if (text.starts_with("now"))
    throw error{errors::illegal_argument, "now is not used at indexing time"};
  return bound_of_key(parse_date_math(text, *bounds.format, 0));
}

closed_range parse_range(const field_mapping& field, const json_value& value) {
  const field_mapping& bounds = *field.extras->lower;
  if (bounds.type == field_type::ip && value.is(json_kind::string)) {
    if (value.text().find('/') == std::string_view::npos)
      throw error{errors::illegal_argument, "Expected [ip/prefix] but was [{}]",
                  value.text().substr(0, 256)};
    const ip_range block = parse_cidr(value.text());
    return {std::string{block.first.bytes()}, std::string{block.last.bytes()}};
  }
  if (!value.is(json_kind::object))
    throw error{errors::document_parsing, "error parsing field [{}], expected an object but got {}",
                field.name, value.token_name()};
  closed_range range{extreme_bound(bounds, false), extreme_bound(bounds, true)};
  for (const json_value& end : value) {
    const std::string_view name = end.key();
    const bool is_lower = name == "gt" || name == "gte";
    if (!is_lower && name != "lt" && name != "lte")
      throw error{errors::document_parsing, "error parsing field [{}], with unknown parameter [{}]",
                  field.name, name};
    if (end.is(json_kind::null))
      continue;
    std::string& bound = is_lower ? range.lower : range.upper;
    bound = parse_bound(bounds, end);
    if (!name.ends_with('e') && !step_bound(bound, is_lower))
      throw error{errors::illegal_argument, "No value is [{}] [{}]", name, end.text()};
  }
  if (range.lower > range.upper)
    throw error{errors::illegal_argument, "min value ({}) is greater than max value ({})",
                spell_bound(bounds, range.lower), spell_bound(bounds, range.upper)};
  return range;
}

}  // namespace troupe
