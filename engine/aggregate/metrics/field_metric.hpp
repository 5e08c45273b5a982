#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "engine/aggregate/merger.hpp"
#include "engine/aggregate/values.hpp"

// What the metrics of one field share.
namespace troupe::aggregate {

inline constexpr std::array numeric_families{value_family::number, value_family::date,
                                             value_family::boolean};
inline constexpr std::array countable_families{
    value_family::keyword, value_family::number, value_family::date, value_family::boolean,
    value_family::ip,      value_family::point,  value_family::range};

class field_metric : public aggregation {
public:
  using aggregation::aggregation;

  value_request values;
};

class field_metric_collector : public collector {
public:
  field_metric_collector(const field_metric& metric, std::span<const value_family> accepted,
                         shard_scope& shard)
      : values_(metric.values, metric, accepted, shard) {}

  void begin_segment(std::size_t index) override { values_.open(index); }
  void describe(partial_writer& out) override { values_.kind().write(out); }

protected:
  value_reader values_;
};

class field_metric_merger : public merger {
public:
  explicit field_metric_merger(const value_request& request) noexcept : kind_(request) {}

  void begin(partial_reader& in) override { kind_.add(in); }

protected:
  [[nodiscard]] bool is_formatted() { return kind_.printer().is_formatted(); }
  /// Writes `name` + `_as_string`, if the field or the request has a format.
  void write_text(json_writer& out, std::string_view name, double value);
  /// The result `{"value": …}`, which is null unless `exists`.
  [[nodiscard]] finished one_value(double value, bool exists);

  merged_kind kind_;
};

/// The result `{"value": …}` of a metric that counts.
[[nodiscard]] finished one_count(std::int64_t count);

/// Reads a count of values that is to be added to `so_far`, and returns their sum.
[[nodiscard]] std::int64_t add_value_count(std::int64_t so_far, partial_reader& in);

/// Calls `many(owner, values)` for long runs of one owner, as a histogram of rising dates gives
/// them, and `one(owner, value)` for the rest.
template <class Value, class Many, class One>
void for_each_owner(const doc_rows& rows, const row_values<Value>& found, Many many, One one) {
  constexpr std::size_t long_run = 16;
  const std::span<const Value> values = found.values;
  if (values.empty())
    return;
  if (rows.owners == nullptr) {
    many(rows.only_owner, values);
    return;
  }
  const bucket_id* owners = rows.owners;
  if (found.rows != nullptr) {
    for (std::size_t place = 0; place < values.size(); ++place)
      one(owners[found.rows[place]], values[place]);
    return;
  }
  std::size_t from = 0;
  while (from < values.size()) {
    std::size_t to = from + 1;
    while (to < values.size() && owners[to] == owners[from])
      ++to;
    // The first run may be the tail of a long one.
    if (to - from < long_run && from != 0)
      break;
    many(owners[from], values.subspan(from, to - from));
    from = to;
  }
  for (; from < values.size(); ++from)
    one(owners[from], values[from]);
}

/// Calls `one(owner, value)` for every value.
template <class Value, class One>
void for_each_value(const doc_rows& rows, const row_values<Value>& found, One one) {
  for (std::size_t place = 0; place < found.values.size(); ++place)
    one(rows.owner(found.row(place)), found.values[place]);
}

}  // namespace troupe::aggregate
