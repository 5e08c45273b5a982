#include "engine/aggregate/value_kind.hpp"

#include "engine/aggregate/value_origin.hpp"
#include "engine/base/date_math.hpp"
#include "engine/base/error.hpp"
#include "engine/base/ip_address.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/time_zone.hpp"
#include "engine/mapping/decimal_pattern.hpp"
#include "engine/mapping/number_key.hpp"
#include "engine/mapping/sort_values.hpp"

namespace troupe::aggregate {
namespace {

template <class Enum>
Enum read_enumerator(partial_reader& in, Enum last) {
  const std::int64_t number = in.integer();
  partial_reader::expect(number >= 0 && number <= static_cast<std::int64_t>(last));
  return static_cast<Enum>(number);
}

absl::TimeZone read_value_zone(const json_value& option) {
  if (option.is(json_kind::number))
    return parse_time_zone(fmt::format("{:+03}:00", option.as_integer()));
  return parse_time_zone(option.as_text());
}

date_format date_format_named(std::string_view name) {
  return name.empty() || name == date_format::default_name ? date_format::standard()
                                                           : date_format{name};
}

int kind_authority(const value_kind& kind) noexcept {
  return (kind.is_mapped ? 2 : 0) + (kind.has_values ? 1 : 0);
}

}  // namespace

bool value_request::read(const json_value& option) {
  const std::string_view key = option.key();
  if (key == "field") {
    field = option.as_text();
  } else if (key == "missing") {
    if (option.is(json_kind::null))
      throw error{errors::malformed_json, "[missing] must not be null"};
    missing = &option;
  } else if (key == "format") {
    format = option.as_text();
  } else if (key == "time_zone") {
    zone = read_value_zone(option);
  } else if (key == "value_type" || key == "valueType") {
    value_type = option.as_text();
    if (!type_hinted_by(value_type))
      throw error{errors::malformed_json, "Unknown value type [{}]", value_type};
  } else {
    return false;
  }
  return true;
}

void value_request::require_field() const {
  if (field.empty())
    throw error{errors::illegal_argument,
                "Required one of fields [field, script], but none were specified. "};
}

value_kind value_kind::read(partial_reader& in) {
  value_kind kind;
  kind.family = read_enumerator(in, value_family::range);
  kind.type = read_enumerator(in, field_type::index_name);
  kind.scaling_factor = in.real();
  partial_reader::expect(kind.scaling_factor > 0);
  kind.date_format = in.bytes();
  kind.has_values = in.integer() != 0;
  kind.is_mapped = in.integer() != 0;
  return kind;
}

void value_kind::write(partial_writer& out) const {
  out.integer(static_cast<std::int64_t>(family));
  out.integer(static_cast<std::int64_t>(type));
  out.real(scaling_factor);
  out.bytes(date_format);
  out.integer(has_values ? 1 : 0);
  out.integer(is_mapped ? 1 : 0);
}

double value_kind::number_of(std::int64_t key) const noexcept {
  const double number = number_of_key(type, millis_of(key));
  return type == field_type::scaled_float ? number * (1 / scaling_factor) : number;
}

std::int64_t value_kind::millis_of(std::int64_t key) const noexcept {
  if (type != field_type::date_nanos)
    return key;
  return key / nanos_per_milli - (key % nanos_per_milli < 0 ? 1 : 0);
}

struct value_printer::parts {
  field_type type = field_type::keyword;
  std::optional<absl::TimeZone> zone;
  std::optional<date_format> dates;
  std::optional<decimal_pattern> decimals;
};

value_printer::value_printer(const value_request& request, const value_kind& kind) {
  auto made = std::make_shared<parts>();
  made->type = kind.type;
  made->zone = request.zone;
  if (is_date(kind.type))
    made->dates = date_format_named(request.format.empty() ? kind.date_format : request.format);
  else if (is_number(kind.type) && !request.format.empty())
    made->decimals.emplace(request.format);
  parts_ = std::move(made);
}

bool value_printer::is_formatted() const noexcept {
  return parts_->dates || parts_->decimals || parts_->type == field_type::boolean;
}

std::string value_printer::text_of(double number) const {
  if (parts_->type == field_type::boolean)
    return number != 0 ? "true" : "false";
  if (parts_->dates)
    return text_of(saturated_integer(number));
  return parts_->decimals ? parts_->decimals->print(number) : java_spelling(number);
}

std::string value_printer::text_of(std::int64_t integer) const {
  if (parts_->dates)
    return parts_->dates->print(integer, parts_->zone.value_or(absl::UTCTimeZone()));
  if (parts_->type == field_type::boolean)
    return integer != 0 ? "true" : "false";
  return parts_->decimals ? parts_->decimals->print(integer) : std::to_string(integer);
}

std::string value_printer::text_of_term(std::string_view term) const {
  if (parts_->type == field_type::ip && term.size() == ip_address::size)
    return ip_address::from_bytes(term).text();
  return std::string{term};
}

double value_printer::parse(const json_value& value, std::int64_t now, bool round_up) const {
  const std::string_view text = value.as_text();
  const bool is_literal = value.is(json_kind::number);
  if (parts_->dates) {
    const date_format& format = *parts_->dates;
    const date_defaults defaults{.zone = parts_->zone, .round_up = round_up};
    // A number is milliseconds, unless the format has only another meaning for it.
    if (is_literal && (format.name().find("epoch_millis") != std::string::npos ||
                       !format.try_parse(text, defaults)))
      return value.as_double();
    return static_cast<double>(parse_date_math(text, format, now, defaults));
  }
  if (is_literal)
    return value.as_double();
  if (parts_->type == field_type::boolean && !try_parse_whole(text))
    return parse_truth(text) ? 1 : 0;
  if (text == "Infinity" || text == "-Infinity")
    return double_of_key(extreme_key(field_type::float64, text == "Infinity"));
  return double_of_key(parse_real_key(field_type::float64, text));
}

value_kind merged_kind::add(partial_reader& in) {
  value_kind added = value_kind::read(in);
  const int lead = kind_authority(added) - kind_authority(kind_);
  if (!shard_ || lead > 0 || (lead == 0 && in.shard() < *shard_)) {
    kind_ = added;
    shard_ = in.shard();
    printer_.reset();
  }
  return added;
}

const value_printer& merged_kind::printer() {
  if (!printer_)
    printer_.emplace(request_, kind_);
  return *printer_;
}

}  // namespace troupe::aggregate
