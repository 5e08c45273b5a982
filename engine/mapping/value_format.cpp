#include "engine/mapping/value_format.hpp"

#include <unicode/decimfmt.h>

#include <cmath>

#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/mapping/field_values.hpp"
#include "engine/mapping/geo_point.hpp"
#include "engine/mapping/number_key.hpp"
#include "engine/mapping/sort_values.hpp"

namespace troupe {

/// A pattern of Java's `DecimalFormat`.
class value_format::decimal_pattern {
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

value_format::value_format(const field_mapping& field, std::string_view format, absl::TimeZone zone)
    : field_(&field), zone_(zone) {
  if (format.empty())
    return;
  if (is_date(field.type))
    dates_ = field.format->respelled(format);
  else if (!is_number(field.type))
    throw error{errors::illegal_argument, "Field [{}] of type [{}] does not support custom formats",
                field.name, field.type_name};
  else if (field.type != field_type::uint64)  // Elasticsearch prints those as they are.
    decimals_ = std::make_shared<const decimal_pattern>(format);
}

void value_format::write_key(json_writer& out, std::int64_t key) const {
  const field_type type = field_->type;
  if (is_date(type)) {
    const date_format& format = dates_ ? *dates_ : *field_->format;
    out.string(type == field_type::date ? format.print(key, zone_)
                                        : format.print_nanos(key, zone_));
  } else if (type == field_type::geo_point) {
    out.string(spell_point(point_of_key(key)));
  } else if (decimals_) {
    out.string(is_integral(type) ? decimals_->print(key)
                                 : decimals_->print(number_of_key(*field_, key)));
  } else if (is_real(type) || type == field_type::scaled_float) {
    out.real(number_of_key(*field_, key));
  } else {
    write_field_key(out, *field_, key);
  }
}

void value_format::write_term(json_writer& out, std::string_view term) const {
  troupe::write_term(out, field_->type, term.substr(field_->term_prefix.size()));
}

}  // namespace troupe
