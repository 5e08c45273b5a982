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

/// A number is milliseconds unless a format was asked for, since that is how it was printed.
std::int64_t parse_sort_date(const field_mapping& field, const json_value& value,
                             const date_format* format) {
  const std::string_view text = value.as_text();
  if (format != nullptr) {
    for (const bool greatest : {false, true})
      if (const std::int64_t key = extreme_key(field.type, greatest); text == format->print(key))
        return key;
    return format->parse(text);
  }
  if (value.is(json_kind::number))
    return parse_whole(text).value;
  return (field.format ? *field.format : date_format::standard()).parse(text);
}

}  // namespace

void require_sortable(const field_mapping& field) {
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
  if (field.type == field_type::index_name || field.type == field_type::binary)
    throw error{errors::illegal_argument, "Fielddata is not supported on field [{}] of type [{}]",
                field.name, name_of(field.type)};
  throw error{errors::illegal_argument,
              "Can't load fielddata on [{0}] because fielddata is unsupported on fields of type "
              "[{1}]. Use doc values instead.",
              field.name, name_of(field.type)};
}

std::int64_t parse_sort_key(const field_mapping& field, const json_value& value,
                            const date_format* format) {
  if (field.type == field_type::date)
    return parse_sort_date(field, value, format);
  const std::string_view text = value.as_text();
  if (is_real(field.type)) {
    if (text == "Infinity" || text == "-Infinity")
      return extreme_key(field.type, text == "Infinity");
    return parse_real_key(compared_as(field.type), text);
  }
  if (field.type == field_type::boolean && !try_parse_whole(text))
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
  else if (type == field_type::date && format != nullptr)
    out.string(format->print(key));
  else
    out.integer(key);
}

void write_field_key(json_writer& out, const field_mapping& field, std::int64_t key,
                     const date_format* format) {
  if (field.type == field_type::boolean)
    out.boolean(key != 0);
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
