// `range`, `date_range` and `geo_distance`, whose bounds are doubles.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "engine/aggregate/keys/ranges.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/mapping/geo_distance.hpp"
#include "engine/mapping/geo_point.hpp"
#include "engine/mapping/number_key.hpp"
#include "engine/query/geo/geo_options.hpp"
#include "engine/query/query_parser.hpp"

namespace troupe::aggregate {
namespace {

constexpr double open_end = std::numeric_limits<double>::infinity();

struct number_range {
  std::size_t place;
  double from;
  double to;
};

/// `lowest` stands for a `from` that is left out.
template <class Parse>
std::vector<number_range> resolve_ranges(std::span<const written_range> ranges, double lowest,
                                         Parse parse) {
  std::vector<number_range> resolved;
  for (const written_range& range : ranges) {
    const double from = range.from != nullptr ? parse(*range.from) : lowest;
    const double to = range.to != nullptr ? parse(*range.to) : open_end;
    if (std::isnan(from) || std::isnan(to))
      throw error{errors::illegal_argument, "The bound of a range cannot be [NaN]"};
    resolved.push_back({resolved.size(), from, to});
  }
  return resolved;
}

/// Writes bounds also as text if there is a `printer`.
std::vector<shown_range> show_numbers(std::span<const written_range> written,
                                      std::vector<number_range> ranges, double lowest,
                                      const value_printer* printer) {
  std::ranges::stable_sort(ranges, {}, [](const number_range& one) {
    return std::pair{one.from, one.to};
  });
  std::vector<shown_range> shown;
  for (const number_range& range : ranges) {
    std::string bounds;
    json_writer out{bounds};
    const auto write = [&](const std::string& name, double bound) -> std::string {
      if (std::isinf(bound))
        return "*";
      out.key(name).real(bound);
      if (printer == nullptr)
        return java_spelling(bound);
      std::string text = printer->text_of(bound);
      out.key(name + "_as_string").string(text);
      return text;
    };
    const std::string from = write("from", range.from);
    const std::string to = write("to", range.to);
    const std::string made_key = (range.from == lowest ? "*" : from) + '-' + to;
    shown.push_back(
        {range.place, std::string{written[range.place].key.value_or(made_key)}, std::move(bounds)});
  }
  return shown;
}

/// A bound as the field would hold it, so that a range from 0.1 takes the float 0.1.
double at_stored_precision(double bound, field_type type) {
  if (std::abs(bound) > std::numeric_limits<float>::max())
    return bound;
  if (type == field_type::float32)
    return static_cast<float>(bound);
  if (type != field_type::float16 || bound == 0)
    return bound;
  const int last_bit = std::max(std::ilogb(bound), -14) - 10;
  return std::ldexp(std::nearbyint(std::ldexp(bound, -last_bit)), last_bit);
}

class cut_numbers_collector : public ranges_collector {
protected:
  using ranges_collector::ranges_collector;

  void cut_at(std::span<const number_range> ranges) {
    const auto stored = [&](double bound) {
      return at_stored_precision(bound, reader_.kind().type);
    };
    for (const number_range& range : ranges)
      for (const double bound : {range.from, range.to})
        if (std::isfinite(bound))
          cuts_.push_back(stored(bound));
    std::ranges::sort(cuts_);
    cuts_.erase(std::unique(cuts_.begin(), cuts_.end()), cuts_.end());
    std::vector<slot_span> spans;
    for (const number_range& range : ranges) {
      const auto edge = [&](double bound) {
        return slot_of(stored(bound)) + (bound == open_end ? 1U : 0U);
      };
      spans.push_back({edge(range.from), edge(range.to)});
    }
    set_ranges(spans, cuts_.size());
  }

  [[nodiscard]] std::uint32_t slot_of(double number) const {
    return static_cast<std::uint32_t>(std::ranges::upper_bound(cuts_, number) - cuts_.begin());
  }

  std::vector<double> cuts_;
};

class number_ranges final : public ranges_aggregation {
public:
  number_ranges(const definition& given, bool of_dates) : of_dates_(of_dates) {
    for (const json_value& option : given.body.as_object())
      read_option(given, option);
    require_options(given);
  }

  [[nodiscard]] std::unique_ptr<collector> make_collector(shard_scope& shard) const override;

  [[nodiscard]] std::vector<shown_range> show(const value_kind& kind,
                                              std::int64_t now) const override {
    const value_printer printer = printer_for(kind);
    return show_numbers(ranges, resolve(kind, now), -open_end,
                        printer.is_formatted() ? &printer : nullptr);
  }

  [[nodiscard]] std::vector<number_range> resolve(const value_kind& kind, std::int64_t now) const {
    const value_printer printer = printer_for(kind);
    return resolve_ranges(ranges, -open_end, [&](const json_value& bound) {
      if (!bound.is(json_kind::number))
        return printer.parse(bound, now);
      if (!of_dates_)
        return bound.as_double();
      // The format says what a number counts, as `epoch_second` does.
      const json_document text{fmt::format("\"{}\"", saturated_integer(bound.as_double()))};
      return printer.parse(text.root(), now);
    });
  }

  [[nodiscard]] std::array<value_family, 3> families() const noexcept {
    if (of_dates_)
      return {value_family::date, value_family::number, value_family::boolean};
    return {value_family::number, value_family::date, value_family::boolean};
  }

private:
  [[nodiscard]] value_printer printer_for(const value_kind& kind) const {
    if (!kind.has_terms())
      return {values, kind};
    const field_type usual = of_dates_ ? field_type::date : field_type::float64;
    return {values, value_kind{.family = families().front(), .type = usual}};
  }

  bool of_dates_;
};

class number_ranges_collector final : public cut_numbers_collector {
public:
  number_ranges_collector(const number_ranges& node, shard_scope& shard)
      : cut_numbers_collector(node, node.families(), shard) {
    // Another index may know the format of the bounds, and nothing here is compared with them.
    cut_at(reader_.kind().has_values ? node.resolve(reader_.kind(), shard.context.now)
                                     : std::vector<number_range>{});
  }

private:
  row_values<std::uint32_t> slots(const doc_rows& rows) override {
    const row_values<double> found = reader_.numbers(rows);
    return {place<double>(found.values, cuts_), found.rows};
  }

  std::optional<std::uint32_t> common_slot(value_bounds keys) override {
    const std::uint32_t slot = slot_of(reader_.kind().number_of(keys.min));
    if (slot != slot_of(reader_.kind().number_of(keys.max)))
      return std::nullopt;
    return slot;
  }
};

std::unique_ptr<collector> number_ranges::make_collector(shard_scope& shard) const {
  return std::make_unique<number_ranges_collector>(*this, shard);
}

class distance_ranges final : public ranges_aggregation {
public:
  explicit distance_ranges(const definition& given) {
    bool has_origin = false;
    for (const json_value& option : given.body.as_object()) {
      const std::string_view key = option.key();
      if (key == "origin" || key == "center" || key == "point") {
        origin = normalized(parse_geo_point(option));
        has_origin = true;
      } else if (key == "unit") {
        unit_meters = parse_distance_unit(option.as_text());
      } else if (key == "distance_type") {
        is_plane = read_is_plane(option);
      } else {
        read_option(given, option);
      }
    }
    require_options(given);
    if (!has_origin)
      throw error{errors::illegal_argument, "Aggregation [{}] must define an [origin].",
                  given.name};
    rings = resolve_ranges(ranges, 0, [](const json_value& bound) { return bound.as_double(); });
  }

  [[nodiscard]] std::unique_ptr<collector> make_collector(shard_scope& shard) const override;

  [[nodiscard]] std::vector<shown_range> show(const value_kind& /*kind*/,
                                              std::int64_t /*now*/) const override {
    return show_numbers(ranges, rings, 0, nullptr);
  }

  geo_point origin;
  double unit_meters = 1;
  bool is_plane = false;
  std::vector<number_range> rings;
};

class distance_ranges_collector final : public cut_numbers_collector {
public:
  distance_ranges_collector(const distance_ranges& node, shard_scope& shard)
      : cut_numbers_collector(node, std::array{value_family::point}, shard),
        node_(node),
        origin_(node.origin),
        distances_(shard.memory) {
    cut_at(node.rings);
  }

private:
  row_values<std::uint32_t> slots(const doc_rows& rows) override {
    const row_values<std::int64_t> found = reader_.keys(rows);
    distances_.resize(found.values.size());
    std::ranges::transform(found.values, distances_.begin(), [&](std::int64_t key) {
      const geo_point point = point_of_key(key);
      return (node_.is_plane ? plane_distance(node_.origin, point) : origin_.meters_to(point)) /
             node_.unit_meters;
    });
    return {place<double>(distances_, cuts_), found.rows};
  }

  const distance_ranges& node_;
  arc_origin origin_;
  counted_vector<double> distances_;
};

std::unique_ptr<collector> distance_ranges::make_collector(shard_scope& shard) const {
  return std::make_unique<distance_ranges_collector>(*this, shard);
}

}  // namespace

std::unique_ptr<aggregation> read_range(const definition& given) {
  return std::make_unique<number_ranges>(given, false);
}

std::unique_ptr<aggregation> read_date_range(const definition& given) {
  return std::make_unique<number_ranges>(given, true);
}

std::unique_ptr<aggregation> read_geo_distance(const definition& given) {
  return std::make_unique<distance_ranges>(given);
}

}  // namespace troupe::aggregate
