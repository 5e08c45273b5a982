#include "engine/mapping/sort_values.hpp"

#include "engine/base/date_format.hpp"
#include "engine/base/error.hpp"
#include "engine/base/ip_address.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/mapping/field_mapping.hpp"
#include "engine/mapping/field_values.hpp"

namespace troupe {
namespace {

std::string print_date(const date_format& format, field_type type, std::int64_t key) {
  return type == field_type::date_nanos ? format.print_nanos(key) : format.print(key);
}

std::int64_t parse_date(const date_format& format, field_type type, std::string_view text) {
  return type == field_type::date_nanos ? format.parse_nanos(text) : format.parse(text);
}

/// A number is the key itself unless a format was asked for, since that is how it was printed.
std::int64_t parse_sort_date(const field_mapping& field, field_type type, const json_value& value,
                             const date_format* format) {
  const std::string_view text = value.as_text();
  if (format != nullptr) {
    for (const bool greatest : {false, true})
      if (const std::int64_t key = extreme_key(type, greatest);
          text == print_date(*format, type, key))
        return key;
    return parse_date(*format, type, text);
  }
  if (value.is(json_kind::number))
    return parse_whole(text).value;
  return parse_date(field.format ? *field.format : date_format::standard(), type, text);
}

}  // namespace

void require_sortable(const field_mapping& field) {
  if (field.type == field_type::geo_point)
    throw error{errors::illegal_argument,
                "can't sort on geo_point field without using specific sorting feature, like "
                "geo_distance"};
  if (field.type == field_type::range)
    throw error{errors::illegal_argument, "Sorting by range field [{}] is not supported",
                field.name};
  if (field.doc_values && field.layout.column != column_kind::none)
    return;
  if (field.type == field_type::text)
    throw error{errors::illegal_argument,
                "Fielddata is disabled on [{0}]. Text fields are not optimised for operations that "
                "require per-document field data like aggregations and sorting, so these "
                "operations are disabled by default. Please use a keyword field instead. "
                "Setting fielddata=true on [{0}] is not supported yet.",
                field.name};
  if (field.type == field_type::id)
    throw error{errors::illegal_argument, "Fielddata access on the _id field is disallowed"};
  if (field.type == field_type::index_name || field.type == field_type::binary ||
      field.type == field_type::completion)
    throw error{errors::illegal_argument, "Fielddata is not supported on field [{}] of type [{}]",
                field.name, name_of(field.type)};
  throw error{errors::illegal_argument,
              "Can't load fielddata on [{0}] because fielddata is unsupported on fields of type "
              "[{1}]. Use doc values instead.",
              field.name, name_of(field.type)};
}

std::int64_t parse_sort_key(const field_mapping& field, const json_value& value,
                            const date_format* format, std::optional<field_type> type) {
  const field_type wanted = type.value_or(field.type);
  if (is_date(wanted))
    return parse_sort_date(field, wanted, value, format);
  const std::string_view text = value.as_text();
  if (is_real(wanted)) {
    if (text == "Infinity" || text == "-Infinity")
      return extreme_key(wanted, text == "Infinity");
    return parse_real_key(compared_as(wanted), text);
  }
  if (wanted == field_type::uint64)
    return parse_unsigned_key(text);
  if (wanted == field_type::boolean && !try_parse_whole(text))
    return parse_truth(text) ? 1 : 0;
  return parse_whole(text).value;
}

std::string parse_sort_term(const field_mapping& field, const json_value& value) {
  return field.type == field_type::ip ? parse_term(field, value.as_text())
                                      : std::string{value.as_text()};
}

void write_sort_key(json_writer& out, field_type type, std::int64_t key,
                    const date_format* format) {
  if (type == field_type::float64)
    out.real(double_of_key(key));
  else if (is_real(type))
    out.real(float_of_key(key));
  else if (type == field_type::uint64)
    out.raw(std::to_string(unsigned_of_key(key)));
  else if (is_date(type) && format != nullptr)
    out.string(print_date(*format, type, key));
  else
    out.integer(key);
}

void write_field_key(json_writer& out, const field_mapping& field, std::int64_t key,
                     const date_format* format) {
  if (field.type == field_type::boolean)
    out.boolean(key != 0);
  else if (field.type == field_type::scaled_float)
    out.real(number_of_key(field, key));
  else
    write_sort_key(out, field.type, key, format != nullptr ? format : field.format.get());
}

void write_term(json_writer& out, field_type type, std::string_view term) {
  if (type == field_type::ip)
    out.string(ip_address::from_bytes(term).text());
  else
    out.string(term);
}

}  // namespace troupe
