#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>

#include "engine/aggregate/metrics/field_metric.hpp"
#include "engine/aggregate/metrics/sums.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/mapping/geo_point.hpp"

// `geo_bounds` and `geo_centroid`, which differ only in their summary of points.
namespace troupe::aggregate {
namespace {

constexpr std::array point_families{value_family::point};

void write_lat_lon(json_writer& out, std::string_view name, geo_point point) {
  out.key(name).begin_object().key("lat").real(point.lat).key("lon").real(point.lon).end_object();
}

struct bounds_summary {
  static constexpr bool can_wrap = true;

  void add(geo_point point) noexcept {
    latitudes.add(point.lat);
    (point.lon < 0 ? west : east).add(point.lon);
  }
  void add(partial_reader& in) {
    latitudes.add(in);
    west.add(in);
    east.add(in);
  }
  void write(partial_writer& out) const {
    latitudes.write(out);
    west.write(out);
    east.write(out);
  }

  /// Crosses the date line if it may, and if that makes it narrower.
  [[nodiscard]] geo_box box(bool wraps) const noexcept {
    const double left = west.empty() ? east.min : west.min;
    const double right = east.empty() ? west.max : east.max;
    if (wraps && !west.empty() && !east.empty() && 360 - (east.min - west.max) < right - left)
      return {latitudes.max, latitudes.min, east.min, west.max};
    return {latitudes.max, latitudes.min, left, right};
  }

  [[nodiscard]] std::optional<double> number(std::string_view name, bool wraps) const noexcept {
    const geo_box found = box(wraps);
    if (name == "top" || name == "bottom")
      return name == "top" ? found.top : found.bottom;
    if (name == "left" || name == "right")
      return name == "left" ? found.left : found.right;
    return std::nullopt;
  }

  void show(json_writer& out, bool wraps) const {
    if (latitudes.empty())
      return;
    const geo_box found = box(wraps);
    out.key("bounds").begin_object();
    write_lat_lon(out, "top_left", {found.top, found.left});
    write_lat_lon(out, "bottom_right", {found.bottom, found.right});
    out.end_object();
  }

  extremes latitudes;
  extremes west;
  extremes east;
};

struct centroid_summary {
  static constexpr bool can_wrap = false;

  void add(geo_point point) noexcept {
    ++count;
    latitudes.add(point.lat);
    longitudes.add(point.lon);
  }
  void add(partial_reader& in) {
    count = add_value_count(count, in);
    latitudes.add(in);
    longitudes.add(in);
  }
  void write(partial_writer& out) const {
    out.integer(count);
    latitudes.write(out);
    longitudes.write(out);
  }

  [[nodiscard]] geo_point mean() const noexcept {
    const auto size = static_cast<double>(count);
    return {latitudes.value() / size, longitudes.value() / size};
  }

  [[nodiscard]] std::optional<double> number(std::string_view name, bool /*wraps*/) const noexcept {
    if (name == "lat" || name == "lon")
      return name == "lat" ? mean().lat : mean().lon;
    return name == "count" ? std::optional{static_cast<double>(count)} : std::nullopt;
  }

  void show(json_writer& out, bool /*wraps*/) const {
    if (count != 0)
      write_lat_lon(out, "location", mean());
    out.key("count").integer(count);
  }

  std::int64_t count = 0;
  compensated_sum latitudes;
  compensated_sum longitudes;
};

template <class Summary>
class point_summary_collector final : public field_metric_collector {
public:
  point_summary_collector(const field_metric& metric, shard_scope& shard)
      : field_metric_collector(metric, point_families, shard), summaries_(shard.memory) {}

  void collect(const doc_rows& rows) override {
    Summary* summaries = summaries_.up_to(rows.owner_end);
    for_each_value(rows, values_.keys(rows), [summaries](bucket_id owner, std::int64_t key) {
      summaries[owner].add(point_of_key(key));
    });
  }
  void write(bucket_id owner, partial_writer& out) override { summaries_.of(owner).write(out); }

private:
  bucket_array<Summary> summaries_;
};

template <class Summary>
class point_summary_merger final : public field_metric_merger {
public:
  point_summary_merger(const field_metric& metric, bool wraps, merge_scope& scope)
      : field_metric_merger(metric.values), wraps_(wraps), summaries_(scope.memory) {}

  void add(bucket_id owner, partial_reader& in) override { summaries_[owner].add(in); }
  double number(bucket_id owner, std::string_view property) override {
    return summaries_.of(owner)
        .number(property, wraps_)
        .value_or(std::numeric_limits<double>::quiet_NaN());
  }

private:
  finished finish(bucket_id owner) override {
    finished made;
    json_writer out{made.members};
    summaries_.of(owner).show(out, wraps_);
    return made;
  }

  bool wraps_;
  bucket_array<Summary> summaries_;
};

template <class Summary>
class point_summary_metric final : public field_metric {
public:
  explicit point_summary_metric(const definition& given) : field_metric(shape::metric) {
    for (const json_value& option : given.body.as_object()) {
      if (Summary::can_wrap && option.key() == "wrap_longitude")
        wraps_ = option.as_bool();
      else if (!values.read(option))
        given.refuse(option);
    }
    values.require_field();
  }

  std::unique_ptr<collector> make_collector(shard_scope& shard) const override {
    return std::make_unique<point_summary_collector<Summary>>(*this, shard);
  }
  std::unique_ptr<merger> make_merger(merge_scope& scope) const override {
    return std::make_unique<point_summary_merger<Summary>>(*this, wraps_, scope);
  }
  bool has_number(std::string_view property) const override {
    return Summary{}.number(property, wraps_).has_value();
  }

private:
  bool wraps_ = true;
};

}  // namespace

std::unique_ptr<aggregation> read_geo_bounds(const definition& given) {
  return std::make_unique<point_summary_metric<bounds_summary>>(given);
}

std::unique_ptr<aggregation> read_geo_centroid(const definition& given) {
  return std::make_unique<point_summary_metric<centroid_summary>>(given);
}

}  // namespace troupe::aggregate
