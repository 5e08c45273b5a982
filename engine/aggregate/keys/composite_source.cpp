#include "engine/aggregate/keys/composite_source.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"
#include "engine/base/ip_address.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/mapping/number_key.hpp"

// A part of a key is a tag. After `value_tag` comes a number in eight bytes, the highest first, or
// a term, in which 00 is written 00 FF and which ends with 00 00. A descending source inverts all
// that follows the tag.
namespace troupe::aggregate {
namespace {

constexpr char null_first_tag = 0;
constexpr char value_tag = 1;
constexpr char null_last_tag = 2;

const json_value& only_member_of_source(const json_value& named) {
  if (named.as_object().size() != 1)
    throw error{errors::malformed_json, "The source [{}] must have exactly one type", named.key()};
  return named.begin()->as_object();
}

composite_source::method source_method(std::string_view type) {
  constexpr std::array<std::string_view, 4> names{"terms", "histogram", "date_histogram",
                                                  "geotile_grid"};
  const auto* const found = std::ranges::find(names, type);
  if (found == names.end())
    throw error{errors::malformed_json, "invalid source type: {}", type};
  return static_cast<composite_source::method>(found - names.begin());
}

}  // namespace

composite_source::composite_source(const definition& composite, const json_value& named)
    : name(named.key()) {
  const json_value& body = only_member_of_source(named);
  by = source_method(body.key());
  date_interval dates;
  std::string missing_order = "default";
  for (const json_value& option : body) {
    const std::string_view key = option.key();
    if (key == "order") {
      const std::string order = absl::AsciiStrToLower(std::string{option.as_text()});
      if (order != "asc" && order != "desc")
        throw error{errors::malformed_json, "Unknown order [{}] of source [{}]", order, name};
      is_descending = order == "desc";
    } else if (key == "missing_bucket") {
      has_missing_bucket = option.as_bool();
    } else if (key == "missing_order") {
      missing_order = absl::AsciiStrToLower(std::string{option.as_text()});
    } else if (key == "missing" || (!read_own(option, dates) && !values.read(option))) {
      definition{name, body, composite.references}.refuse(option);
    }
  }
  values.require_field();
  place_missing(missing_order);
  if (by == method::histogram && (interval <= 0 || !std::isfinite(interval)))
    throw error{errors::malformed_json, "[interval] must be greater than 0 for [histogram] source"};
  if (by == method::date_histogram)
    rounding = dates.rounding(values.zone);
}

bool composite_source::read_own(const json_value& option, date_interval& dates) {
  if (by == method::histogram && option.key() == "interval") {
    interval = option.as_double();
    return true;
  }
  return (by == method::date_histogram && dates.read(option)) ||
         (by == method::geotile_grid && tiles.read(option));
}

void composite_source::place_missing(std::string_view order) {
  if (order != "default" && order != "first" && order != "last")
    throw error{errors::malformed_json, "Unknown missing_order [{}] of source [{}]", order, name};
  if (order != "default" && !has_missing_bucket)
    throw error{errors::illegal_argument, "missingOrder can only be set if missingBucket is true"};
  is_missing_last = order == "default" ? is_descending : order == "last";
}

part_type composite_source::type_for(const value_kind& kind) const noexcept {
  if (!kind.has_values)
    return part_type::unmapped;
  if (by != method::terms)
    return by == method::histogram ? part_type::real : part_type::integer;
  if (kind.has_terms())
    return kind.family == value_family::ip ? part_type::address : part_type::keyword;
  if (kind.is_fractional())
    return part_type::real;
  return kind.type == field_type::uint64 ? part_type::unsigned_integer : part_type::integer;
}

key_part composite_source::parse(const json_value& given, const value_kind& kind,
                                 std::int64_t now) const {
  if (given.is(json_kind::null)) {
    if (!has_missing_bucket)
      throw error{errors::illegal_argument,
                  "Cannot set after key in the composite aggregation: [{}] is null, but the source "
                  "has no [missing_bucket]",
                  name};
    return {.is_null = true};
  }
  const std::string_view text = given.as_text();
  const part_type type = type_for(kind);
  if (type == part_type::unmapped)
    return {};
  if (type == part_type::address)
    return {.term = std::string{ip_address::parse(text).bytes()}};
  if (type != part_type::keyword)
    return {.number = parse_number(given, kind, now)};
  if (!given.is(json_kind::string))
    throw error{errors::illegal_argument,
                "Cannot set after key in the composite aggregation: invalid value for [{}], "
                "expected string, got [{}]",
                name, text};
  return {.term = std::string{text}};
}

std::int64_t composite_source::parse_number(const json_value& given, const value_kind& kind,
                                            std::int64_t now) const {
  if (by == method::geotile_grid)
    return cell_grid::parse_tile(given.text());
  const part_type type = type_for(kind);
  const bool is_plain =
      given.is(json_kind::number) || (values.format.empty() && kind.family == value_family::number);
  const auto parsed = [&] { return value_printer{values, kind}.parse(given, now); };
  if (type == part_type::real)
    return double_key(is_plain ? given.as_double() : parsed());
  if (type == part_type::unsigned_integer) {
    std::uint64_t number = 0;
    if (!absl::SimpleAtoi(std::string{given.text()}, &number))
      throw error{errors::illegal_argument, "Value [{}] is out of range for an unsigned long",
                  given.text()};
    return unsigned_key(number);
  }
  if (is_plain)
    return given.as_integer();
  if (kind.family == value_family::boolean)
    return given.as_bool() ? 1 : 0;
  return saturated_integer(parsed());
}

void composite_source::print(const key_part& part, merged_kind& kind, json_writer& out) const {
  const part_type type = type_for(kind.kind());
  const bool is_plain = values.format.empty();
  if (part.is_null)
    out.null();
  else if (is_term(type))
    out.string(kind.printer().text_of_term(part.term));
  else if (by == method::geotile_grid)
    out.string(tiles.name_of(part.number));
  else if (type == part_type::unsigned_integer)
    out.raw(std::to_string(unsigned_of_key(part.number)));
  else if (type == part_type::real && is_plain)
    out.real(double_of_key(part.number));
  else if (type == part_type::real)
    out.string(kind.printer().text_of(double_of_key(part.number)));
  else if (by == method::terms && kind.kind().family == value_family::boolean)
    out.boolean(part.number != 0);
  else if (is_plain)
    out.integer(part.number);
  else
    out.string(kind.printer().text_of(part.number));
}

void composite_source::append(const key_part& part, part_type type, std::string& key) const {
  if (part.is_null) {
    key += is_missing_last ? null_last_tag : null_first_tag;
    return;
  }
  key += value_tag;
  const auto put = [&](std::uint64_t byte) {
    key += static_cast<char>(is_descending ? ~byte : byte);
  };
  if (!is_term(type)) {
    for (int shift = 56; shift >= 0; shift -= 8)
      put(unsigned_of_key(part.number) >> shift);
    return;
  }
  for (const char byte : part.term) {
    put(static_cast<unsigned char>(byte));
    if (byte == 0)
      put(0xFF);
  }
  put(0);
  put(0);
}

key_part composite_source::take(part_type type, std::string_view& key) const {
  const auto next = [&](bool is_inverted) {
    partial_reader::expect(!key.empty());
    const auto byte = static_cast<unsigned char>(is_inverted ? ~key.front() : key.front());
    key.remove_prefix(1);
    return byte;
  };
  if (next(false) != value_tag)
    return {.is_null = true};
  key_part part;
  if (!is_term(type)) {
    std::uint64_t bits = 0;
    for (std::size_t place = 0; place < sizeof bits; ++place)
      bits = bits << 8 | next(is_descending);
    part.number = unsigned_key(bits);
    return part;
  }
  for (unsigned char byte = next(is_descending); byte != 0 || next(is_descending) != 0;
       byte = next(is_descending))
    part.term += static_cast<char>(byte);
  partial_reader::expect(type != part_type::address || part.term.size() == ip_address::size);
  return part;
}

}  // namespace troupe::aggregate
