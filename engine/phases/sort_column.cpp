#include "engine/phases/sort_column.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/base/digits.hpp"
#include "engine/base/error.hpp"
#include "engine/base/message.hpp"
#include "engine/mapping/field_extras.hpp"
#include "engine/mapping/field_mapping.hpp"
#include "engine/mapping/index_sort.hpp"
#include "engine/mapping/sort_values.hpp"
#include "engine/phases/sort_field.hpp"
#include "engine/query/query_parser.hpp"

namespace troupe {
namespace {

using key_limits = std::numeric_limits<std::int64_t>;

/// The number that a key stands for. The keys of missing integers lie beyond all numbers.
double real_of(field_type type, std::int64_t key) noexcept {
  if (key == key_limits::max() || key == key_limits::min())
    return std::copysign(std::numeric_limits<double>::infinity(), static_cast<double>(key));
  return number_of_key(type, key);
}

/// What every document of the index has in the field, if the mapping says.
std::optional<std::string> constant_of(std::string_view name, const sort_context& context) {
  const field_mapping* field = context.fields.find(name);
  if (field == nullptr)
    return std::nullopt;
  if (field->type == field_type::index_name)
    return std::string{context.queries.index_name};
  return field->extras ? field->extras->constant : std::nullopt;
}

bool sorts_alike(const sort_key& key, const index_sort_key& kept) {
  if (key.field != kept.field || key.derived || key.descending != kept.descending ||
      key.use_greatest != kept.use_greatest || key.missing_first != kept.missing_first)
    return false;
  const field_type type = key.field->type;
  return key.missing == (has_keys(type)
                             ? sort_value{missing_key(type, kept.descending, kept.missing_first)}
                             : sort_value{});
}

}  // namespace

std::vector<sort_column> sort_column::for_keys(std::span<const sort_request> keys,
                                               const sort_context& context) {
  std::vector<sort_column> columns;
  columns.reserve(keys.size());
  for (const sort_request& key : keys)
    columns.push_back({key, context});
  if (keys.empty() || !context.nested_path.empty())
    return columns;
  const std::vector<index_sort_key> kept = index_sort_of(context.fields);
  for (std::size_t i = 0;
       i < std::min(kept.size(), keys.size()) && sorts_alike(columns[i].key_, kept[i]); ++i)
    columns[i].key_.in_index_order = true;
  return columns;
}

sort_column::sort_column(const sort_request& request, const sort_context& context)
    : request_(&request),
      doc_offset_(request.is_shard_doc ? std::int64_t{context.shard_slot} << 32 : 0) {
  key_.by = request.by;
  key_.descending = request.descending;
  if (key_.by != sort_key::source::field)
    return;
  key_.use_greatest = request.mode ? request.mode == value_mode::max : request.descending;
  key_.missing_first = request.missing_first;
  absent_field_ = absent_sort_field(request, context.fields);
  key_.field = absent_field_ ? absent_field_.get() : context.fields.find(request.field);
  type_ = sorted_type(request, *key_.field);
  choose_missing();
  if (!absent_field_)
    key_.derived = derive_sort(request, *key_.field, context);
  else if (std::optional<std::string> constant = constant_of(request.field, context))
    key_.missing = std::move(*constant);
}

void sort_column::choose_missing() {
  const json_value* given = request_->missing;
  if (request_->distance)
    key_.missing = extreme_key(type_, true);
  else if (has_keys(type_))
    key_.missing = given != nullptr ? parse_sort_key(*key_.field, *given, format(), type_)
                                    : missing_key(type_, key_.descending, key_.missing_first);
  else if (given != nullptr)
    key_.missing = parse_sort_term(*key_.field, *given);
}

const date_format* sort_column::format() const noexcept {
  return request_->format ? &*request_->format : nullptr;
}

void sort_column::write(json_writer& out, const sort_value& value) const {
  if (const auto* score = std::get_if<float>(&value))
    out.real(*score);
  else if (const auto* term = std::get_if<std::string>(&value))
    write_term(out, type_, *term);
  else if (std::holds_alternative<std::monostate>(value))
    out.null();
  else
    write_sort_key(out, type_, std::get<std::int64_t>(value) + doc_offset_, format());
}

void sort_column::write(schema::SortValues::Builder out, strided_values values) const {
  if (key_.by == sort_key::source::score || is_real(type_)) {
    auto reals = out.initReals(values.size());
    for (unsigned i = 0; i < reals.size(); ++i)
      reals.set(i, key_.by == sort_key::source::score
                       ? std::get<float>(values[i])
                       : real_of(type_, std::get<std::int64_t>(values[i])));
  } else if (has_keys(type_)) {
    auto integers = type_ == field_type::uint64 ? out.initUnsignedKeys(values.size())
                                                : out.initIntegers(values.size());
    for (unsigned i = 0; i < integers.size(); ++i)
      integers.set(i, std::get<std::int64_t>(values[i]) + doc_offset_);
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
    return {std::max<std::int64_t>(value.as_integer(), -1) - doc_offset_};
  if (value.is(json_kind::null))
    return {key_.missing};
  if (has_keys(type_))
    return read_number(value);
  return {parse_sort_term(*key_.field, value)};
}

sort_column::cursor sort_column::read_number(const json_value& value) const {
  if (std::int64_t integer = 0; read_whole(value.text(), integer)) {
    if (is_integral(type_))
      return {integer};
    if (is_real(type_))
      return at_or_before(static_cast<long double>(integer));
  }
  const bool is_plain_number = is_integral(type_) || type_ == field_type::float64;
  if (double real = 0; is_plain_number && read_whole(value.text(), real) && !std::isnan(real))
    return at_or_before(real);
  return {parse_sort_key(*key_.field, value, format(), type_)};
}

sort_column::cursor sort_column::at_or_before(long double number) const {
  const auto rounded = static_cast<double>(number);
  const std::int64_t nearest = type_ == field_type::float64 ? double_key(rounded)
                               : is_real(type_)             ? float_key(static_cast<float>(rounded))
                                                            : saturated_integer(rounded);
  const double held = real_of(type_, nearest);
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
  if (has_keys(type_))
    return key_.descending ? key_limits::min() : key_limits::max();
  if (std::holds_alternative<std::monostate>(key_.missing) && !key_.missing_first)
    return {};
  constexpr std::size_t address_bytes = 16;  // UTF-8 has no byte 0xFF, but an address may.
  return key_.descending ? std::string{} : std::string(address_bytes, '\xFF');
}

void write_sort_values(schema::QueryResult::Builder out, std::span<const sort_column> columns,
                       const ranked_hits& ranked) {
  const auto hit_count = static_cast<unsigned>(ranked.hits.size());
  if (columns.empty()) {
    auto scores = out.initSortValues(1)[0].initReals(hit_count);
    for (unsigned rank = 0; rank < hit_count; ++rank)
      scores.set(rank, ranked.hits[rank].score);
    return;
  }
  auto keys = out.initSortValues(static_cast<unsigned>(columns.size()));
  for (unsigned key = 0; key < keys.size(); ++key)
    columns[key].write(keys[key],
                       {.values = ranked.sort_values, .first = key, .stride = keys.size()});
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
