#include "engine/aggregate/keys/source_reader.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>

#include "engine/mapping/number_key.hpp"

namespace troupe::aggregate {
namespace {

std::span<const value_family> families_of_source(composite_source::method by) noexcept {
  static constexpr std::array terms{value_family::keyword, value_family::number, value_family::date,
                                    value_family::boolean, value_family::ip};
  static constexpr std::array numbers{value_family::number, value_family::date,
                                      value_family::boolean};
  static constexpr std::array dates{value_family::date, value_family::number};
  static constexpr std::array points{value_family::point};
  if (by == composite_source::method::terms)
    return terms;
  if (by == composite_source::method::histogram)
    return numbers;
  if (by == composite_source::method::date_histogram)
    return dates;
  return points;
}

}  // namespace

source_reader::source_reader(const composite_source& source, const aggregation& node,
                             shard_scope& shard)
    : source_(source),
      reader_(source.values, node, families_of_source(source.by), shard),
      type_(source.type_for(reader_.kind())),
      keys_are_values_(source.by == composite_source::method::terms && type_ != part_type::real &&
                       reader_.kind().type != field_type::date_nanos),
      derived_(shard.memory) {}

std::optional<std::int64_t> source_reader::value_of(std::int64_t key) {
  if (keys_are_values_)
    return key;
  if (source_.by == composite_source::method::geotile_grid)
    return source_.tiles.cell_at(key);
  const value_kind& held = kind();
  if (source_.by == composite_source::method::histogram)
    return double_key(std::floor(held.number_of(key) / source_.interval) * source_.interval + 0.0);
  if (type_ == part_type::real)
    return double_key(held.number_of(key));
  const std::int64_t time = held.family == value_family::date
                                ? held.millis_of(key)
                                : saturated_integer(held.number_of(key));
  if (!source_.rounding)
    return time;
  if (time < period_start_ || time >= period_end_) {
    period_start_ = source_.rounding->round(time);
    period_end_ = source_.rounding->next(time);
  }
  return period_start_;
}

row_values<std::int64_t> source_reader::values(const doc_rows& rows) {
  if (keys_are_values_)
    return reader_.distinct_keys(rows);
  return derived_.of(reader_.keys(rows), [&](std::int64_t key) { return value_of(key); });
}

bool source_reader::may_reach(doc_range docs, const window& wanted) {
  const value_bounds keys = reader_.bounds(docs);
  if (keys.empty())
    return wanted.has_null;
  if (source_.by == composite_source::method::geotile_grid || (wanted.has_null && !keys.one_each))
    return true;
  return value_of(keys.max) >= wanted.least && value_of(keys.min) <= wanted.greatest;
}

part_rank source_reader::rank_of(const key_part& part) {
  if (part.is_null)
    return null_rank();
  if (!is_term(type_))
    return rank_of(part.number);
  const std::uint32_t ordinal = reader_.lower_bound(part.term);
  if (ordinal < reader_.ordinal_end() && reader_.term(ordinal) == part.term)
    return rank_of(ordinal);
  return rank_of(ordinal) + (source_.is_descending ? 1 : -1);
}

key_part source_reader::part_at(part_rank rank) {
  if (rank == null_rank())
    return {.is_null = true};
  const auto value = static_cast<std::int64_t>((source_.is_descending ? -rank : rank) >> 1);
  if (is_term(type_))
    return {.term = std::string{reader_.term(static_cast<std::uint32_t>(value))}};
  return {.number = value};
}

source_reader::window source_reader::between(part_rank first, part_rank last) const noexcept {
  const auto narrowed = [](part_rank value) {
    return static_cast<std::int64_t>(std::clamp<part_rank>(
        value, std::numeric_limits<std::int64_t>::min(), std::numeric_limits<std::int64_t>::max()));
  };
  return {.least = narrowed(((source_.is_descending ? -last : first) + 1) >> 1),
          .greatest = narrowed((source_.is_descending ? -first : last) >> 1),
          .has_null = source_.has_missing_bucket && first <= null_rank() && null_rank() <= last};
}

}  // namespace troupe::aggregate
