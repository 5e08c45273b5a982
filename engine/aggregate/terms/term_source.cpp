#include "engine/aggregate/terms/term_source.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <numeric>

#include "engine/aggregate/terms/term_key.hpp"

namespace troupe::aggregate {
namespace {

constexpr std::array term_families{value_family::keyword, value_family::number, value_family::date,
                                   value_family::boolean, value_family::ip};
constexpr std::uint64_t widest_term_span = std::numeric_limits<std::int64_t>::max();

using code_pair = std::array<std::int64_t, 2>;

}  // namespace

void term_source::part::open(std::size_t segment) {
  reader->open(segment);
  const value_kind& kind = reader->kind();
  if (kind.has_terms()) {
    span = reader->ordinal_end();
    return;
  }
  value_bounds bounds = reader->bounds();
  if (bounds.empty()) {
    span = 0;
    return;
  }
  if (kind.type == field_type::date_nanos)
    bounds = {kind.millis_of(bounds.min), kind.millis_of(bounds.max)};
  least = bounds.min;
  span = std::min(static_cast<std::uint64_t>(bounds.max) - static_cast<std::uint64_t>(bounds.min),
                  widest_term_span) +
         1;
}

row_values<std::int64_t> term_source::part::distinct(row_values<std::int64_t> read) {
  const value_kind& kind = reader->kind();
  const bool has_nanos = kind.type == field_type::date_nanos;
  if (!has_nanos && read.rows == nullptr)
    return read;
  values.resize(read.values.size());
  rows.resize(read.values.size());
  std::size_t kept = 0;
  for (std::size_t place = 0; place < read.values.size(); ++place) {
    values[kept] = has_nanos ? kind.millis_of(read.values[place]) : read.values[place];
    rows[kept] = static_cast<std::uint32_t>(read.row(place));
    if (kept == 0 || rows[kept] != rows[kept - 1] || values[kept] != values[kept - 1])
      ++kept;
  }
  return {{values.data(), kept}, rows.data()};
}

std::string_view term_source::part::key(std::int64_t code) {
  if (reader->kind().has_terms())
    return reader->term(static_cast<std::uint32_t>(code));
  number.clear();
  term_number::of_key(reader->kind(), code).encode(number);
  return number;
}

term_source::term_source(std::span<const value_request> fields, const aggregation& reader,
                         shard_scope& shard)
    : pairs_(shard.memory),
      tuples_(shard.memory),
      tuple_rows_(shard.memory),
      shorter_(shard.memory),
      shorter_rows_(shard.memory) {
  for (const value_request& field : fields)
    parts_.push_back({std::make_unique<value_reader>(field, reader, term_families, shard),
                      counted_vector<std::int64_t>(shard.memory),
                      counted_vector<std::uint32_t>(shard.memory)});
}

void term_source::describe(partial_writer& out) const {
  for (const part& each : parts_)
    each.reader->kind().write(out);
}

void term_source::open(std::size_t segment) {
  span_ = 1;
  for (part& each : parts_) {
    each.open(segment);
    const bool overflows = each.span != 0 && span_ > widest_term_span / each.span;
    span_ = overflows ? widest_term_span : span_ * each.span;
  }
  has_digits_ = span_ < widest_term_span;
  least_ = parts_.size() == 1 ? parts_.front().least : 0;
  pairs_.clear();
}

row_values<std::int64_t> term_source::codes(doc_range docs) {
  return parts_.front().distinct(parts_.front().reader->keys(docs));
}

row_values<std::int64_t> term_source::codes(const doc_rows& rows) {
  if (parts_.size() == 1)
    return parts_.front().distinct(parts_.front().reader->keys(rows));
  tuples_.assign(rows.size(), 0);
  tuple_rows_.resize(rows.size());
  std::iota(tuple_rows_.begin(), tuple_rows_.end(), 0U);
  for (part& each : parts_)
    extend(each, each.distinct(each.reader->keys(rows)));
  return {tuples_, tuple_rows_.data()};
}

std::int64_t term_source::joined(std::int64_t tuple, const part& next, std::int64_t code) {
  if (has_digits_)
    return tuple * static_cast<std::int64_t>(next.span) + (code - next.least);
  const auto bytes = std::bit_cast<std::array<char, sizeof(code_pair)>>(code_pair{tuple, code});
  return pairs_.add(0, {bytes.data(), bytes.size()});
}

void term_source::extend(const part& next, row_values<std::int64_t> values) {
  if (values.rows == nullptr && !values.values.empty()) {
    for (std::size_t place = 0; place < tuples_.size(); ++place)
      tuples_[place] = joined(tuples_[place], next, values.values[tuple_rows_[place]]);
    return;
  }
  tuples_.swap(shorter_);
  tuple_rows_.swap(shorter_rows_);
  tuples_.clear();
  tuple_rows_.clear();
  const std::size_t end = values.values.size();
  std::size_t first = 0;
  for (std::size_t place = 0; place < shorter_.size(); ++place) {
    const std::uint32_t row = shorter_rows_[place];
    while (first < end && values.row(first) < row)
      ++first;
    for (std::size_t at = first; at < end && values.row(at) == row; ++at) {
      tuples_.push_back(joined(shorter_[place], next, values.values[at]));
      tuple_rows_.push_back(row);
    }
  }
}

std::string_view term_source::key(std::int64_t code) {
  if (parts_.size() == 1)
    return parts_.front().key(code);
  std::vector<std::int64_t> codes(parts_.size());
  for (std::size_t index = parts_.size(); index-- > 0;) {
    code_pair pair{};
    if (has_digits_) {
      const auto base = static_cast<std::int64_t>(parts_[index].span);
      pair = {code / base, code % base + parts_[index].least};
    } else {
      std::memcpy(pair.data(), pairs_.key(static_cast<bucket_id>(code)).data(), sizeof pair);
    }
    code = pair[0];
    codes[index] = pair[1];
  }
  key_.clear();
  for (std::size_t index = 0; index < parts_.size(); ++index)
    append_key_part(key_, parts_[index].key(codes[index]));
  return key_;
}

std::optional<std::uint32_t> term_source::ordinal_of(std::string_view term) {
  value_reader& reader = *parts_.front().reader;
  if (const auto missing = reader.missing_key();
      missing && reader.term(static_cast<std::uint32_t>(*missing)) == term)
    return static_cast<std::uint32_t>(*missing);
  const std::uint32_t ordinal = reader.lower_bound(term);
  if (ordinal < reader.ordinal_end() && reader.term(ordinal) == term)
    return ordinal;
  return std::nullopt;
}

}  // namespace troupe::aggregate
