#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include <fmt/format.h>

#include "engine/aggregate/histograms/rounding.hpp"
#include "engine/aggregate/histograms/scale.hpp"
#include "engine/aggregate/histograms/two_rounds.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"

namespace troupe::aggregate {
namespace {

struct automatic_unit {
  std::string_view name;
  char symbol;
  calendar_unit unit;
  /// How many of the unit a bucket may span, in ascending order. The last is repeated.
  std::array<std::size_t, 6> multiples;
};

constexpr std::array<automatic_unit, 6> automatic_units{{
    {"second", 's', calendar_unit::second, {1, 5, 10, 30, 30, 30}},
    {"minute", 'm', calendar_unit::minute, {1, 5, 10, 30, 30, 30}},
    {"hour", 'h', calendar_unit::hour, {1, 3, 12, 12, 12, 12}},
    {"day", 'd', calendar_unit::day, {1, 7, 7, 7, 7, 7}},
    {"month", 'M', calendar_unit::month, {1, 3, 3, 3, 3, 3}},
    {"year", 'y', calendar_unit::year, {1, 5, 10, 20, 50, 100}},
}};

class auto_date_histogram final : public aggregation {
public:
  explicit auto_date_histogram(const definition& given) : aggregation(shape::histogram) {
    for (const json_value& option : given.body.as_object()) {
      if (option.key() == "buckets")
        read_buckets(option.as_integer(), given.name);
      else if (option.key() == "minimum_interval")
        read_least_unit(option);
      else if (!values.read(option))
        given.refuse(option);
    }
    values.require_field();
  }

  [[nodiscard]] std::unique_ptr<collector> make_collector(shard_scope& shard) const override;
  [[nodiscard]] std::unique_ptr<merger> make_merger(merge_scope& scope) const override;

  value_request values;
  std::size_t most_buckets = 10;
  std::size_t least_unit = 0;

private:
  void read_buckets(std::int64_t count, std::string_view own_name) {
    if (count <= 0)
      throw error{errors::illegal_argument, "buckets must be greater than 0 for [{}]", own_name};
    most_buckets = static_cast<std::size_t>(count);
  }

  void read_least_unit(const json_value& option) {
    if (option.is(json_kind::null))
      return;
    while (automatic_units[least_unit].name != option.as_text()) {
      if (++least_unit == automatic_units.size()) {
        throw error{errors::illegal_argument,
                    "minimum_interval must be one of [second, minute, hour, day, month, year]"};
      }
    }
  }
};

class auto_date_collector final : public two_round_collector {
public:
  auto_date_collector(const auto_date_histogram& request, shard_scope& shard)
      : two_round_collector(request.values, request, accepted, shard, false),
        extents_(shard.memory) {}

private:
  static constexpr std::array accepted{value_family::date, value_family::number,
                                       value_family::boolean};

  void summarize(const doc_rows& rows, const row_values<double>& values) override {
    value_cluster* const extents = extents_.up_to(rows.owner_end);
    for (std::size_t place = 0; place < values.values.size(); ++place) {
      value_cluster& extent = extents[rows.owner(values.row(place))];
      extent.min = std::min(extent.min, values.values[place]);
      extent.max = std::max(extent.max, values.values[place]);
      extent.weight = 1;
    }
  }

  std::span<const value_cluster> summary(bucket_id owner) override {
    const value_cluster& extent = extents_.of(owner);
    return {&extent, extent.weight > 0 ? 1U : 0U};
  }

  bucket_array<value_cluster> extents_;
};

class auto_date_merger final : public two_round_merger {
public:
  auto_date_merger(const auto_date_histogram& request, merge_scope& scope)
      : two_round_merger(request.values, scope),
        request_(request),
        intervals_(scope.memory, {request.least_unit, 1}) {}

private:
  struct interval {
    std::size_t unit;
    std::size_t multiple;
  };

  counted_vector<double> choose_edges(bucket_id owner,
                                      counted_vector<value_cluster>& clusters) override {
    value_cluster extent;
    for (const value_cluster& cluster : clusters)
      extent.add(cluster);
    std::size_t unit = request_.least_unit;
    counted_vector<double> starts(scope_.memory);
    while (!list_starts(unit, extent, starts))
      ++unit;

    const auto& multiples = automatic_units[unit].multiples;
    const std::size_t multiple = *std::find_if(
        multiples.begin(), multiples.end() - 1,
        [&](std::size_t units) { return starts.size() <= request_.most_buckets * units; });
    intervals_[owner] = {unit, multiple};
    counted_vector<double> edges(scope_.memory);
    for (std::size_t place = 0; place < starts.size(); place += multiple)
      edges.push_back(starts[place]);
    return edges;
  }

  /// Lists the start of each single unit in the extent. False if a greater unit is called for.
  bool list_starts(std::size_t unit, const value_cluster& extent, counted_vector<double>& starts) {
    const automatic_unit& tried = automatic_units[unit];
    const date_rounding rounding{tried.unit, request_.values.zone.value_or(absl::UTCTimeZone())};
    const auto round = [&](double time) {
      constexpr auto horizon = static_cast<double>(date_rounding::horizon);
      return rounding.round(
          static_cast<std::int64_t>(std::clamp(std::floor(time), -horizon, horizon)));
    };
    const std::int64_t first = round(extent.min);
    const std::int64_t last = round(extent.max);
    const bool is_greatest = unit + 1 == automatic_units.size();
    const std::size_t most_units = request_.most_buckets * tried.multiples.back();
    const auto rough_units = static_cast<std::size_t>((last - first) / rounding.usual_length());
    if (rough_units > most_units && !is_greatest)
      return false;
    // Throws, before the years of a wild value are listed.
    if (rough_units / tried.multiples.back() > scope_.max_buckets)
      scope_.count_buckets(rough_units / tried.multiples.back());
    starts.assign(1, static_cast<double>(first));
    for (std::int64_t start = first; start < last;) {
      start = rounding.next(start);
      starts.push_back(static_cast<double>(start));
    }
    return is_greatest || starts.size() <= most_units;
  }

  finished finish(bucket_id owner) override {
    finished made{.listed = finished::listing::array};
    const auto [unit, multiple] = intervals_.of(owner);
    json_writer{made.members}
        .key("interval")
        .string(fmt::format("{}{}", multiple, automatic_units[unit].symbol));
    for (const counted_bucket& bucket : buckets_of(owner)) {
      made.buckets.push_back(date_bucket(static_cast<std::int64_t>(bucket.edge), kind_.printer()));
      fill(made.buckets.back(), bucket);
    }
    return made;
  }

  const auto_date_histogram& request_;
  bucket_array<interval> intervals_;
};

std::unique_ptr<collector> auto_date_histogram::make_collector(shard_scope& shard) const {
  return std::make_unique<auto_date_collector>(*this, shard);
}

std::unique_ptr<merger> auto_date_histogram::make_merger(merge_scope& scope) const {
  if (most_buckets > scope.max_buckets)
    throw error{errors::illegal_argument, "buckets must be less than {}", scope.max_buckets + 1};
  return std::make_unique<auto_date_merger>(*this, scope);
}

}  // namespace

std::unique_ptr<aggregation> read_auto_date_histogram(const definition& given) {
  return std::make_unique<auto_date_histogram>(given);
}

}  // namespace troupe::aggregate
