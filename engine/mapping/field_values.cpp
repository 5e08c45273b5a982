#include "engine/mapping/field_values.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "engine/analysis/analyzer.hpp"
#include "engine/base/date_format.hpp"
#include "engine/base/error.hpp"
#include "engine/base/ip_address.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/utf8.hpp"
#include "engine/mapping/field_extras.hpp"
#include "engine/mapping/geo_point.hpp"
#include "engine/mapping/number_key.hpp"
#include "engine/mapping/sort_values.hpp"

namespace troupe {
namespace {

constexpr error_kind number_format{"number_format_exception", 400};

[[noreturn]] void refuse_number(std::string_view text) {
  throw error{number_format, "For input string: \"{}\"", text.substr(0, 256)};
}

std::string_view take_digits(std::string_view& text) noexcept {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

bool take_any(std::string_view& text, std::string_view characters) noexcept {
  const bool found = !text.empty() && characters.find(text.front()) != std::string_view::npos;
  text.remove_prefix(found ? 1 : 0);
  return found;
}

/// Reads all that follows the digits of a number. Far-off exponents saturate.
std::optional<std::int64_t> read_exponent(std::string_view text) noexcept {
  if (!take_any(text, "eE"))
    return text.empty() ? std::optional<std::int64_t>{0} : std::nullopt;
  const bool negative = text.starts_with('-');
  take_any(text, "+-");
  const std::string_view digits = take_digits(text);
  if (digits.empty() || !text.empty())
    return std::nullopt;
  std::int32_t exponent = std::numeric_limits<std::int32_t>::max();
  std::from_chars(digits.begin(), digits.end(), exponent);
  return negative ? -exponent : exponent;
}

/// A decimal number cut toward zero. Once it is too large for 64 bits, it stops growing.
struct wide_number {
  [[nodiscard]] bool is_huge() const noexcept {
    constexpr __int128_t huge = __int128_t{1} << 65;
    return value > huge || value < -huge;
  }
  void append(int signed_digit) noexcept { value = is_huge() ? value : value * 10 + signed_digit; }

  /// The same number less `origin`.
  [[nodiscard]] whole_number narrowed(__int128_t origin) const noexcept {
    if (std::int64_t narrow = 0; !__builtin_sub_overflow(value, origin, &narrow))
      return {narrow, remainder};
    return {extreme_key(field_type::int64, value > origin), value > origin ? 1 : -1, true};
  }

  __int128_t value = 0;
  int remainder = 0;
};

std::optional<wide_number> read_decimal(std::string_view text) noexcept {
  const int sign = text.starts_with('-') ? -1 : 1;
  take_any(text, "+-");
  const std::string_view whole = take_digits(text);
  const std::string_view decimals = take_any(text, ".") ? take_digits(text) : std::string_view{};
  const auto exponent = read_exponent(text);
  if (!exponent || (whole.empty() && decimals.empty()))
    return std::nullopt;
  wide_number number;
  std::int64_t places = std::ssize(whole) + *exponent;
  for (const std::string_view digits : {whole, decimals}) {
    for (const char digit : digits) {
      if (places-- > 0)
        number.append(sign * (digit - '0'));
      else if (digit != '0')
        number.remainder = sign;
    }
  }
  while (places-- > 0 && number.value != 0 && !number.is_huge())
    number.append(0);
  return number;
}

template <class Real>
Real parse_real(std::string_view text) {
  const std::string_view unsigned_text = text.substr(text.starts_with('+') ? 1 : 0);
  Real number = 0;
  const auto [stop, problem] = std::from_chars(unsigned_text.begin(), text.end(), number);
  if (problem == std::errc::invalid_argument || stop != text.end())
    refuse_number(text);
  if (problem == std::errc::result_out_of_range)  // Which does not say at which end.
    return static_cast<Real>(std::strtod(std::string{text}.c_str(), nullptr));
  return number;
}

/// A half float has 11 significant bits, none below 2^-24.
float nearest_half(float number) noexcept {
  int exponent = 0;
  std::frexp(number, &exponent);
  const int last_bit = std::max(exponent - 11, -24);
  const float nearest = std::ldexp(std::nearbyint(std::ldexp(number, -last_bit)), last_bit);
  return std::abs(nearest) > 65'504 ? std::numeric_limits<float>::infinity() : nearest;
}

bool fits(field_type type, std::int64_t number) noexcept {
  switch (type) {
    case field_type::int8:
      return number == static_cast<std::int8_t>(number);
    case field_type::int16:
      return number == static_cast<std::int16_t>(number);
    case field_type::int32:
      return number == static_cast<std::int32_t>(number);
    default:
      return true;
  }
}

std::int64_t parse_integral_key(const field_mapping& field, std::string_view text) {
  const whole_number number = parse_whole(text);
  if (number.overflowed || !fits(field.type, number.value))
    throw error{errors::illegal_argument, "Value [{}] is out of range for {} {}",
                text.substr(0, 256), field.type == field_type::int32 ? "an" : "a",
                name_of(field.type)};
  if (number.remainder != 0 && !field.coerce)
    throw error{errors::illegal_argument, "Value [{}] has a decimal part", text.substr(0, 256)};
  return number.value;
}

std::int64_t count_tokens(const field_extras& field, std::string_view text) {
  token_list list;
  field.counter->analyze(text, list);
  if (field.counts_removed_tokens)
    return list.position_count;
  std::int64_t positions = 0;
  for (std::size_t i = 0; i < list.tokens.size(); ++i)
    positions += i == 0 || list.tokens[i].position != list.tokens[i - 1].position ? 1 : 0;
  return positions;
}

}  // namespace

std::optional<whole_number> try_parse_whole(std::string_view text) noexcept {
  whole_number number;
  const auto [stop, problem] = std::from_chars(text.begin(), text.end(), number.value);
  if (problem == std::errc{} && stop == text.end())
    return number;
  const std::optional<wide_number> wide = read_decimal(text);
  return wide ? std::optional{wide->narrowed(0)} : std::nullopt;
}

std::optional<whole_number> try_parse_unsigned(std::string_view text) noexcept {
  const std::optional<wide_number> wide = read_decimal(text);
  return wide ? std::optional{wide->narrowed(__int128_t{1} << 63)} : std::nullopt;
}

std::int64_t rounded_half_up(double number) noexcept {
  const double below = std::floor(number);
  return saturated_integer(number - below >= 0.5 ? below + 1 : below);
}

long double as_spelled(double number) {
  return std::strtold(fmt::format("{}", number).c_str(), nullptr);
}

whole_number parse_whole(std::string_view text) {
  const auto number = try_parse_whole(text);
  if (!number)
    refuse_number(text);
  return *number;
}

std::int64_t parse_real_key(field_type type, std::string_view text) {
  std::int64_t key = 0;
  if (type == field_type::float64) {
    key = double_key(parse_real<double>(text));
  } else {
    const auto number = parse_real<float>(text);
    key = float_key(type == field_type::float16 ? nearest_half(number) : number);
  }
  if (!std::isfinite(number_of_key(type, key)))
    throw error{errors::illegal_argument, "[{}] supports only finite values, but got [{}]",
                name_of(type), text.substr(0, 256)};
  return key;
}

std::int64_t parse_unsigned_key(std::string_view text) {
  const auto number = try_parse_unsigned(text);
  if (!number)
    refuse_number(text);
  if (number->overflowed)
    throw error{errors::illegal_argument, "Value [{}] is out of range for unsigned long",
                text.substr(0, 256)};
  if (number->remainder != 0)
    throw error{errors::illegal_argument, "Value \"{}\" has a decimal part", text.substr(0, 256)};
  return number->value;
}

std::int64_t parse_scaled_key(const field_mapping& field, std::string_view text) {
  const auto number = parse_real<double>(text);
  if (!std::isfinite(number))
    throw error{errors::illegal_argument,
                "[scaled_float] only supports finite values, but got [{}]", text.substr(0, 256)};
  return rounded_half_up(number * field.scaling_factor);
}

bool parse_truth(std::string_view text) {
  if (text != "true" && text != "false")
    throw error{errors::illegal_argument,
                "Can't parse boolean value [{}], expected [true] or [false]", text.substr(0, 256)};
  return text == "true";
}

std::int64_t parse_key(const field_mapping& field, const json_value& value) {
  const std::string_view text = value.text();
  if (is_date(field.type))
    return field.type == field_type::date ? field.format->parse(text)
                                          : field.format->parse_nanos(text);
  if (field.type == field_type::boolean)
    return !text.empty() && parse_truth(text) ? 1 : 0;
  if (is_token_count(field) && !(field.null_value && &value == &field.null_value->root()))
    return count_tokens(*field.extras, text);
  if (!field.coerce && value.is(json_kind::string))
    throw error{errors::illegal_argument, "A {} value was passed as a string", name_of(field.type)};
  if (is_integral(field.type))
    return parse_integral_key(field, text);
  if (is_real(field.type))
    return parse_real_key(field.type, text);
  return field.type == field_type::uint64 ? parse_unsigned_key(text)
                                          : parse_scaled_key(field, text);
}

geo_point parse_point(const field_mapping& field, const json_value& value) {
  const geo_point point = parse_geo_point(value, field.extras->ignore_z_value);
  if (field.ignore_malformed)
    return normalized(point);
  require_valid(point, field.name);
  return point;
}

std::optional<json_document> geohash_value(const field_mapping& field, const json_value& value) {
  const json_value* point = value_to_index(field, value);
  if (point == nullptr)
    return std::nullopt;
  try {
    return json_document{fmt::format(R"("{}")", geohash_of(parse_point(field, *point)))};
  } catch (const error&) {
    return std::nullopt;
  }
}

std::string spell_point(const geo_point& point) {
  return fmt::format("{}, {}", java_spelling(point.lat), java_spelling(point.lon));
}

std::string parse_term(const field_mapping& field, std::string_view text) {
  if (field.type == field_type::ip)
    return std::string{ip_address::parse(text).bytes()};
  if (!field.normalizer)
    return std::string{field.term_prefix}.append(text);
  token_list list;
  field.normalizer->analyze(text, list);
  return std::string{list.term(list.tokens.front())};
}

const json_value* value_to_index(const field_mapping& field, const json_value& value) noexcept {
  const bool is_blank_number = value.is(json_kind::string) && value.text().empty() &&
                               field.coerce && is_number(field.type) && !is_token_count(field);
  if (!value.is(json_kind::null) && !is_blank_number)
    return &value;
  return field.null_value ? &field.null_value->root() : nullptr;
}

bool is_too_long(const field_mapping& field, std::string_view keyword) noexcept {
  return keyword.size() > field.ignore_above && utf16_size(keyword) > field.ignore_above;
}

void write_given_key(json_writer& out, const field_mapping& field, std::int64_t key,
                     const date_format* format) {
  if (field.type == field_type::scaled_float)
    out.real(static_cast<double>(key) / field.scaling_factor);
  else
    write_field_key(out, field, key, format);
}

}  // namespace troupe
