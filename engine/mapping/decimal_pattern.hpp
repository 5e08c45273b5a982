#pragma once

#include <unicode/decimfmt.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "engine/base/error.hpp"
#include "engine/mapping/field_values.hpp"

namespace troupe {

/// A pattern of Java's `DecimalFormat`.
class decimal_pattern {
public:
  static constexpr std::size_t max_size = 256;

  explicit decimal_pattern(std::string_view pattern)
      : plain_(compile(pattern)), to_even_(plain_), up_(plain_), down_(plain_) {
    for (icu::DecimalFormat* format : {&to_even_, &up_, &down_})
      format->setMultiplier(1);
    up_.setRoundingMode(icu::DecimalFormat::kRoundHalfUp);
    down_.setRoundingMode(icu::DecimalFormat::kRoundHalfDown);
  }

  [[nodiscard]] std::string print(std::int64_t number) const { return print_by(plain_, number); }

  /// ICU takes a percentage of a double's shortest spelling, and rounds that. Java multiplies the
  /// double, and settles a tie by its exact value: 0.15 is a little less than it seems.
  [[nodiscard]] std::string print(double number) const {
    if (!std::isfinite(number))
      return print_by(plain_, std::isnan(number) ? std::abs(number) : number);
    number *= plain_.getMultiplier();
    const long double exact = std::abs(number);
    const long double spelled = as_spelled(std::abs(number));
    if (exact == spelled)
      return print_by(to_even_, number);
    return print_by(exact > spelled ? up_ : down_, number);
  }

private:
  static icu::DecimalFormat compile(std::string_view pattern) {
    if (pattern.size() > max_size)
      throw error{errors::illegal_argument, "A decimal pattern may have at most {} characters",
                  max_size};
    UErrorCode status = U_ZERO_ERROR;
    const icu::DecimalFormatSymbols symbols{icu::Locale::getRoot(), status};
    icu::DecimalFormat format{icu::UnicodeString::fromUTF8(pattern), symbols, status};
    if (U_FAILURE(status) != 0)
      throw error{errors::illegal_argument, "Malformed pattern \"{}\"", pattern};
    return format;
  }

  template <class Number>
  static std::string print_by(const icu::DecimalFormat& format, Number number) {
    icu::UnicodeString printed;
    std::string text;
    return format.format(number, printed).toUTF8String(text);
  }

  icu::DecimalFormat plain_;
  /// These do not multiply.
  icu::DecimalFormat to_even_;
  icu::DecimalFormat up_;
  icu::DecimalFormat down_;
};

}  // namespace troupe
