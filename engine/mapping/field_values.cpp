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
#include "engine/mapping/field_mapping.hpp"
#include "engine/mapping/number_key.hpp"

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

void append_digit(whole_number& number, int signed_digit, int sign) noexcept {
  if (number.overflowed || __builtin_mul_overflow(number.value, 10, &number.value) ||
      __builtin_add_overflow(number.value, signed_digit, &number.value))
    number = {extreme_key(field_type::int64, sign > 0), sign, true};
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

}  // namespace

std::optional<whole_number> try_parse_whole(std::string_view text) noexcept {
  whole_number number;
  const auto [stop, problem] = std::from_chars(text.begin(), text.end(), number.value);
  if (problem == std::errc{} && stop == text.end())
    return number;

  const int sign = text.starts_with('-') ? -1 : 1;
  take_any(text, "+-");
  const std::string_view whole = take_digits(text);
  const std::string_view decimals = take_any(text, ".") ? take_digits(text) : std::string_view{};
  const auto exponent = read_exponent(text);
  if (!exponent || (whole.empty() && decimals.empty()))
    return std::nullopt;
  number = {};
  std::int64_t places = std::ssize(whole) + *exponent;
  for (const std::string_view digits : {whole, decimals}) {
    for (const char digit : digits) {
      if (places-- > 0)
        append_digit(number, sign * (digit - '0'), sign);
      else if (digit != '0')
        number.remainder = sign;
    }
  }
  while (places-- > 0 && number.value != 0 && !number.overflowed)
    append_digit(number, 0, sign);
  return number;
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

bool parse_truth(std::string_view text) {
  if (text != "true" && text != "false")
    throw error{errors::illegal_argument,
                "Can't parse boolean value [{}], expected [true] or [false]", text.substr(0, 256)};
  return text == "true";
}

std::int64_t parse_key(const field_mapping& field, const json_value& value) {
  const std::string_view text = value.text();
  if (field.type == field_type::date)
    return field.format->parse(text);
  if (field.type == field_type::boolean)
    return !text.empty() && parse_truth(text) ? 1 : 0;
  if (!field.coerce && value.is(json_kind::string))
    throw error{errors::illegal_argument, "A {} value was passed as a string", name_of(field.type)};
  return is_real(field.type) ? parse_real_key(field.type, text) : parse_integral_key(field, text);
}

std::string parse_term(const field_mapping& field, std::string_view text) {
  if (field.type == field_type::ip)
    return std::string{ip_address::parse(text).bytes()};
  if (!field.normalizer)
    return std::string{text};
  token_list normalized;
  field.normalizer->analyze(text, normalized);
  return std::string{normalized.term(normalized.tokens.front())};
}

}  // namespace troupe
