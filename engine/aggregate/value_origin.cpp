#include "engine/aggregate/value_origin.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "engine/base/date_format.hpp"
#include "engine/base/error.hpp"
#include "engine/base/ip_address.hpp"
#include "engine/base/json.hpp"
#include "engine/mapping/field_extras.hpp"
#include "engine/mapping/field_values.hpp"
#include "engine/mapping/geo_point.hpp"
#include "engine/mapping/mapping.hpp"
#include "engine/mapping/number_key.hpp"
#include "engine/mapping/sort_values.hpp"
#include "engine/query/query_parser.hpp"

namespace troupe::aggregate {
namespace {

value_family family_of_type(field_type type) noexcept {
  if (is_date(type))
    return value_family::date;
  if (is_number(type))
    return value_family::number;
  switch (type) {
    case field_type::boolean:
      return value_family::boolean;
    case field_type::ip:
      return value_family::ip;
    case field_type::geo_point:
      return value_family::point;
    case field_type::range:
      return value_family::range;
    default:
      return value_family::keyword;
  }
}

field_type usual_type_of(value_family family) noexcept {
  constexpr std::array by_family{field_type::int64,   field_type::date, field_type::boolean,
                                 field_type::keyword, field_type::ip,   field_type::geo_point,
                                 field_type::float64};
  return by_family[static_cast<std::size_t>(family)];
}

value_kind kind_of_field(const field_mapping& field) {
  const field_mapping& typed = field.type == field_type::range ? *field.extras->lower : field;
  const value_family family = family_of_type(field.type);
  return {.family = family,
          .type = family == value_family::keyword ? field_type::keyword : typed.type,
          .scaling_factor = typed.scaling_factor,
          .date_format = typed.format ? typed.format->name() : std::string{},
          .has_values = true,
          .is_mapped = true};
}

void require_column(const field_mapping& field) {
  if (field.type == field_type::index_name || field.type == field_type::constant_keyword)
    return;
  if (field.type != field_type::geo_point && field.type != field_type::range)
    require_sortable(field);
  else if (!field.doc_values)
    throw error{errors::illegal_argument,
                "Can't load fielddata on [{0}] because fielddata is unsupported on fields of type "
                "[{1}]. Use doc values instead.",
                field.name, field.type_name};
}

void check_value_options(const value_request& request, const field_mapping& field,
                         const value_kind& kind) {
  const auto refuse = [&](std::string_view what) {
    throw error{errors::illegal_argument, "Field [{}] of type [{}] does not support custom {}",
                request.field, field.type_name, what};
  };
  if (!request.format.empty() && !is_date(kind.type) && !is_number(kind.type))
    refuse("formats");
  if (request.zone && !is_date(kind.type))
    refuse("time zones");
  const auto hint = type_hinted_by(request.value_type);
  if (hint && has_keys(*hint) && !has_keys(kind.type))
    throw error{errors::illegal_argument, "Expected numeric type on field [{}], but got [{}]",
                request.field, field.type_name};
}

/// The key of `kind` that stands for exactly `number`, which is spelled `text`.
std::optional<std::int64_t> exact_key_of(const value_kind& kind, double number,
                                         std::string_view text) {
  std::int64_t key = saturated_integer(number);
  if (kind.type == field_type::float64) {
    key = double_key(number);
  } else if (is_real(kind.type)) {
    key = float_key(static_cast<float>(number));
  } else if (kind.type == field_type::scaled_float) {
    key = saturated_integer(std::round(number * kind.scaling_factor));
  } else if (kind.type == field_type::date_nanos) {
    key = saturated_integer(std::clamp(number, -9e12, 9e12)) * nanos_per_milli;
  } else if (is_number(kind.type)) {
    // A double lacks the last digits of a large integer.
    const auto whole =
        kind.type == field_type::uint64 ? try_parse_unsigned(text) : try_parse_whole(text);
    key = whole ? whole->value : key;
  }
  return kind.number_of(key) == number ? std::optional{key} : std::nullopt;
}

void read_missing_number(const value_request& request, std::int64_t now, value_origin& origin) {
  value_kind& kind = origin.kind;
  const double number = value_printer{request, kind}.parse(*request.missing, now);
  origin.missing_key = exact_key_of(kind, number, request.missing->text());
  if (origin.missing_key)
    return;
  if (kind.type == field_type::date) {
    origin.missing_key = saturated_integer(number);
  } else if (kind.family == value_family::number) {
    origin.stored_kind = kind;
    kind.type = field_type::float64;
    kind.scaling_factor = 1;
    origin.missing_key = double_key(number);
  } else {
    throw error{errors::illegal_argument, "[missing] value [{}] does not fit field [{}]",
                request.missing->text(), request.field};
  }
}

void read_missing_value(const value_request& request, std::int64_t now, value_origin& origin) {
  if (request.missing == nullptr)
    return;
  origin.kind.has_values = true;
  switch (origin.kind.family) {
    case value_family::keyword:
      origin.missing_term = request.missing->as_text();
      return;
    case value_family::ip:
      origin.missing_term = ip_address::parse(request.missing->as_text()).bytes();
      return;
    case value_family::point:
      origin.missing_key = geo_key(normalized(parse_geo_point(*request.missing)));
      return;
    case value_family::range:
      throw error{errors::illegal_argument, "Can't apply missing values on a Range"};
    default:
      read_missing_number(request, now, origin);
  }
}

value_origin unmapped_origin(const value_request& request, std::span<const value_family> accepted,
                             std::int64_t now) {
  const auto taken_as = [&](value_family family, field_type type) {
    value_origin origin{.kind = {.family = family, .type = type}};
    read_missing_value(request, now, origin);
    return origin;
  };
  if (const auto hint = type_hinted_by(request.value_type);
      hint && std::ranges::count(accepted, family_of_type(*hint)) > 0)
    return taken_as(family_of_type(*hint), *hint);
  for (const value_family family : accepted) {
    try {
      return taken_as(family, usual_type_of(family));
    } catch (const error&) {
      continue;
    }
  }
  // None fits, and the first says best why.
  return taken_as(accepted.front(), usual_type_of(accepted.front()));
}

}  // namespace

std::optional<field_type> type_hinted_by(std::string_view value_type) noexcept {
  // As in Elasticsearch, only a fraction in `missing` makes an unmapped number a double.
  constexpr auto hints = std::to_array<std::pair<std::string_view, field_type>>({
      {"string", field_type::keyword},
      {"byte", field_type::int64},
      {"short", field_type::int64},
      {"integer", field_type::int64},
      {"long", field_type::int64},
      {"unsigned_long", field_type::uint64},
      {"float", field_type::int64},
      {"double", field_type::int64},
      {"number", field_type::int64},
      {"numeric", field_type::int64},
      {"date", field_type::date},
      {"ip", field_type::ip},
      {"boolean", field_type::boolean},
      {"geo_point", field_type::geo_point},
  });
  for (const auto& [name, type] : hints)
    if (name == value_type)
      return type;
  return std::nullopt;
}

value_origin find_origin(const value_request& request, std::string_view reader,
                         std::span<const value_family> accepted, const mapping& fields,
                         const query_context& context) {
  const field_mapping* found = fields.find(request.field);
  if (found == nullptr)
    return unmapped_origin(request, accepted, context.now);
  const field_mapping& field = resolved(*found);
  require_column(field);
  value_origin origin{.field = &field, .kind = kind_of_field(field)};
  if (std::ranges::count(accepted, origin.kind.family) == 0)
    throw error{errors::illegal_argument,
                "Field [{}] of type [{}] is not supported for aggregation [{}]", request.field,
                field.type_name, reader};
  check_value_options(request, field, origin.kind);
  // A bad format is the shard's failure, as in Elasticsearch.
  if (!request.format.empty())
    static_cast<void>(value_printer{request, origin.kind});
  read_missing_value(request, context.now, origin);
  if (field.type == field_type::index_name)
    origin.constant = context.index_name;
  else if (field.type == field_type::constant_keyword && field.extras != nullptr)
    origin.constant = field.extras->constant;
  if (origin.constant)
    origin.missing_term.reset();
  return origin;
}

}  // namespace troupe::aggregate
