#include "engine/phases/sort_column.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/base/digits.hpp"
#include "engine/base/error.hpp"
#include "engine/base/message.hpp"
#include "engine/mapping/field_mapping.hpp"
#include "engine/mapping/sort_values.hpp"

namespace troupe {
namespace {

using key_limits = std::numeric_limits<std::int64_t>;

std::unique_ptr<field_mapping> make_absent_field(std::string_view name, field_type type) {
  auto field = std::make_unique<field_mapping>();
  field->name = name;
  field->type = type;
  field->layout.column = has_keys(type) ? column_kind::numbers : column_kind::ordinals;
  field->layout.postings = has_keys(type) ? postings_detail::none : postings_detail::documents;
  if (type == field_type::date)
    field->format = std::make_shared<const date_format>(date_format::standard());
  return field;
}

}  // namespace

sort_column::sort_column(const sort_request& request, const mapping& fields,
                         std::string_view index_name)
    : request_(&request) {
  key_.by = request.by;
  key_.descending = request.descending;
  if (key_.by != sort_key::source::field)
    return;
  key_.use_greatest = request.use_greatest.value_or(request.descending);
  key_.missing_first = request.missing_first;
  choose_field(fields);
  check_options();
  if (request.field == index_name_field)
    key_.missing = std::string{index_name};
  else
    choose_missing();
}

void sort_column::choose_field(const mapping& fields) {
  const std::string_view name = request_->field;
  if (name == index_name_field) {
    absent_field_ = make_absent_field(name, field_type::keyword);
  } else if (const field_mapping* mapped = fields.find(name)) {
    require_sortable(*mapped);
    key_.field = mapped;
    return;
  } else if (request_->unmapped_type.empty()) {
    throw error{errors::query_shard, "No mapping found for [{}] in order to sort on", name};
  } else if (const auto type = field_type_named(request_->unmapped_type)) {
    absent_field_ = make_absent_field(name, *type);
  } else {
    throw error{errors::illegal_argument, "No mapper found for type [{}]", request_->unmapped_type};
  }
  key_.field = absent_field_.get();
}

void sort_column::check_options() const {
  const field_mapping& field = *key_.field;
  if (!field.nested_path.empty())
    throw error{errors::query_shard,
                "it is mandatory to set the [nested] option on the nested sort field: [{}].",
                field.name};
  if (request_->numeric_type && !has_keys(field.type))
    throw error{errors::query_shard,
                "[numeric_type] option cannot be set on a non-numeric field, got {}",
                name_of(field.type)};
  if (is_real(field.type) && !is_real(shown_type()))
    throw error{errors::illegal_argument,
                "[numeric_type] [{}] is not supported yet on field [{}] of type [{}]",
                name_of(shown_type()), field.name, name_of(field.type)};
  if (request_->format && shown_type() != field_type::date)
    throw error{errors::illegal_argument, "Field [{}] of type [{}] does not support custom formats",
                field.name, name_of(field.type)};
}

void sort_column::choose_missing() {
  const field_type type = key_.field->type;
  if (request_->missing != nullptr)
    key_.missing = read(*request_->missing).value;
  else if (has_keys(type))
    key_.missing = extreme_key(request_->numeric_type && !is_real(type) ? field_type::int64 : type,
                               key_.descending == key_.missing_first);
}

field_type sort_column::shown_type() const noexcept {
  return key_.field == nullptr ? field_type::int64
                               : request_->numeric_type.value_or(key_.field->type);
}

const date_format* sort_column::format() const noexcept {
  return request_->format ? &*request_->format : nullptr;
}

double sort_column::real_of(std::int64_t key) const noexcept {
  if (key == key_limits::max() || key == key_limits::min())
    return std::copysign(std::numeric_limits<double>::infinity(), static_cast<double>(key));
  return number_of_key(key_.field->type, key);
}

void sort_column::write(json_writer& out, const sort_value& value) const {
  if (const auto* score = std::get_if<float>(&value))
    out.real(*score);
  else if (const auto* term = std::get_if<std::string>(&value))
    write_term(out, key_.field->type, *term);
  else if (std::holds_alternative<std::monostate>(value))
    out.null();
  else if (shown_type() == field_type::float64)
    out.real(real_of(std::get<std::int64_t>(value)));
  else
    write_sort_key(out, shown_type(), std::get<std::int64_t>(value), format());
}

void sort_column::write(schema::SortValues::Builder out, strided_values values) const {
  if (key_.by == sort_key::source::score || is_real(shown_type())) {
    auto reals = out.initReals(values.size());
    for (unsigned i = 0; i < reals.size(); ++i)
      reals.set(i, key_.by == sort_key::source::score ? std::get<float>(values[i])
                                                      : real_of(std::get<std::int64_t>(values[i])));
  } else if (has_keys(shown_type())) {
    auto integers = out.initIntegers(values.size());
    for (unsigned i = 0; i < integers.size(); ++i)
      integers.set(i, std::get<std::int64_t>(values[i]));
  } else {
    write_terms(out.initTerms(), values);
  }
}

std::vector<sort_value> sort_column::read_after(const std::vector<sort_column>& columns,
                                                const json_value& after) {
  if (columns.empty())
    throw error{errors::illegal_argument, "Sort must contain at least one field."};
  if (columns.size() != after.size())
    throw error{errors::illegal_argument, "search_after has {} value(s) but sort has {}.",
                after.size(), columns.size()};
  std::vector<sort_value> values;
  bool exact = true;
  for (const json_value& given : after) {
    const sort_column& column = columns[values.size()];
    try {
      cursor read = column.read(given);
      // No document ties with an inexact value, so the keys after it must let none through.
      values.push_back(exact ? std::move(read.value) : column.last_value());
      exact = exact && read.exact;
    } catch (const error& cause) {
      throw error{errors::illegal_argument, "Failed to parse search_after value for field [{}].",
                  column.request_->field}
          .caused_by(cause);
    }
  }
  return values;
}

sort_column::cursor sort_column::read(const json_value& value) const {
  if (key_.by == sort_key::source::score)
    return {static_cast<float>(value.as_double())};
  if (key_.by == sort_key::source::doc)
    return {value.as_integer()};
  if (value.is(json_kind::null))
    return {key_.missing};
  if (has_keys(key_.field->type))
    return read_number(value);
  return {parse_sort_term(*key_.field, value)};
}

sort_column::cursor sort_column::read_number(const json_value& value) const {
  const field_type type = shown_type();
  if (std::int64_t integer = 0; read_whole(value.text(), integer)) {
    if (is_integral(type))
      return {integer};
    if (is_real(type))
      return at_or_before(static_cast<long double>(integer));
  }
  const bool is_plain_number = is_integral(type) || type == field_type::float64;
  if (double real = 0; is_plain_number && read_whole(value.text(), real) && !std::isnan(real))
    return at_or_before(real);
  return {parse_sort_key(*key_.field, value, format())};
}

sort_column::cursor sort_column::at_or_before(long double number) const {
  const field_type type = key_.field->type;
  const auto rounded = static_cast<double>(number);
  const std::int64_t nearest = type == field_type::float64 ? double_key(rounded)
                               : is_real(type)             ? float_key(static_cast<float>(rounded))
                                                           : saturated_integer(rounded);
  const double held = real_of(nearest);
  if (held == number)
    return {nearest};
  if ((held > number) == key_.descending)
    return {nearest, false};
  return {key_.descending ? nearest + 1 : nearest - 1, false};
}

sort_value sort_column::last_value() const {
  if (key_.by == sort_key::source::score)
    return key_.descending ? std::numeric_limits<float>::lowest()
                           : std::numeric_limits<float>::max();
  if (has_keys(shown_type()))
    return key_.descending ? key_limits::min() : key_limits::max();
  if (std::holds_alternative<std::monostate>(key_.missing) && !key_.missing_first)
    return {};
  constexpr std::size_t address_bytes = 16;  // UTF-8 has no byte 0xFF, but an address may.
  return key_.descending ? std::string{} : std::string(address_bytes, '\xFF');
}

void write_terms(schema::Terms::Builder out, strided_values terms) {
  auto ends = out.initEnds(terms.size());
  auto missing = out.initMissing(terms.size());
  std::string bytes;
  for (unsigned i = 0; i < ends.size(); ++i) {
    if (const auto* term = std::get_if<std::string>(&terms[i]))
      bytes += *term;
    else
      missing.set(i, true);
    ends.set(i, static_cast<std::uint32_t>(bytes.size()));
  }
  out.setBytes(as_data(bytes));
}

}  // namespace troupe
