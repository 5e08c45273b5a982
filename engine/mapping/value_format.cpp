#include "engine/mapping/value_format.hpp"

#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/mapping/decimal_pattern.hpp"
#include "engine/mapping/field_values.hpp"
#include "engine/mapping/geo_point.hpp"
#include "engine/mapping/number_key.hpp"
#include "engine/mapping/sort_values.hpp"

namespace troupe {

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
