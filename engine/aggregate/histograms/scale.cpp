#include "engine/aggregate/histograms/scale.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <string>
#include <string_view>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"

namespace troupe::aggregate {
namespace {

struct parsed_bounds {
  std::optional<double> min{};
  std::optional<double> max{};
};

template <class Parser>
parsed_bounds parse_ends(const given_bounds& given, std::string_view option, Parser parse) {
  parsed_bounds ends;
  if (given.min != nullptr)
    ends.min = parse(*given.min);
  if (given.max != nullptr)
    ends.max = parse(*given.max);
  if (!std::isfinite(ends.min.value_or(0)) || !std::isfinite(ends.max.value_or(0)))
    throw error{errors::illegal_argument, "[{}] must be finite", option};
  if (ends.min && ends.max && *ends.min > *ends.max) {
    throw error{errors::illegal_argument, "[{0}.min][{1}] cannot be greater than [{0}.max][{2}]",
                option, given.min->text(), given.max->text()};
  }
  return ends;
}

void require_inside(const parsed_bounds& extended, const parsed_bounds& hard) {
  if ((extended.min && hard.min && *extended.min < *hard.min) ||
      (extended.max && hard.max && *extended.max > *hard.max)) {
    throw error{errors::illegal_argument, "Extended bounds have to be inside hard bounds"};
  }
}

/// A step is the number of intervals from the offset. Where doubles are too sparse to hold every
/// integer, it goes on by counting the doubles.
class number_scale final : public histogram_scale {
public:
  number_scale(double interval, double offset, const histogram_bounds& bounds)
      : interval_(interval), offset_(offset) {
    const auto parse = [](const json_value& end) { return end.as_double(); };
    const parsed_bounds hard = parse_ends(bounds.hard, "hard_bounds", parse);
    const parsed_bounds extended = parse_ends(bounds.extended, "extended_bounds", parse);
    require_inside(extended, hard);
    constexpr double infinity = std::numeric_limits<double>::infinity();
    possible = {step_at(-infinity), step_at(infinity)};
    if (hard.min) {
      for_ranges.min = step_at(*hard.min);
      for_values.min = for_ranges.min + (key_at(for_ranges.min) < *hard.min ? 1 : 0);
    }
    if (hard.max)
      for_values.max = for_ranges.max = step_at(*hard.max);
    if (extended.min)
      first_shown = step_at(*extended.min);
    if (extended.max)
      last_shown = step_at(*extended.max);
  }

  std::int64_t step_of(const value_kind& kind, std::int64_t key) override {
    return step_at(kind.number_of(key));
  }

  row_values<std::int64_t> steps_of(value_reader& values, const doc_rows& rows,
                                    counted_vector<std::int64_t>& room) override {
    const row_values<double> numbers = values.numbers(rows);
    room.resize(numbers.values.size());
    std::transform(numbers.values.begin(), numbers.values.end(), room.begin(),
                   [this](double number) { return step_at(number); });
    return {room, numbers.rows};
  }

  [[nodiscard]] std::int64_t next(std::int64_t step) const override { return step + 1; }

  [[nodiscard]] finished_bucket bucket_at(std::int64_t step,
                                          const value_printer& printer) const override {
    finished_bucket bucket{.position = key_at(step), .children = {}};
    json_writer out{bucket.members};
    if (printer.is_formatted()) {
      bucket.label = printer.text_of(bucket.position);
      out.key("key_as_string").string(bucket.label);
    } else {
      bucket.label = java_spelling(bucket.position);
    }
    out.key("key").real(bucket.position);
    return bucket;
  }

private:
  static constexpr std::int64_t dense_end = std::int64_t{1} << 53;
  static constexpr std::int64_t sparse_bias =
      std::bit_cast<std::int64_t>(static_cast<double>(dense_end)) - dense_end;

  [[nodiscard]] std::int64_t step_at(double number) const noexcept {
    const double intervals = std::floor((number - offset_) / interval_);
    if (std::abs(intervals) < static_cast<double>(dense_end)) [[likely]]
      return static_cast<std::int64_t>(intervals);
    const std::int64_t size = std::bit_cast<std::int64_t>(std::abs(intervals)) - sparse_bias;
    return intervals < 0 ? -size : size;
  }

  [[nodiscard]] double key_at(std::int64_t step) const noexcept {
    auto intervals = static_cast<double>(step);
    if (std::abs(step) > dense_end)
      intervals = std::copysign(std::bit_cast<double>(std::abs(step) + sparse_bias), intervals);
    // Apart, so that no compiler fuses the two roundings into one.
    const volatile double distance = intervals * interval_;
    return distance + offset_;
  }

  double interval_;
  double offset_;
};

/// A step is the time at which its bucket starts.
class date_scale final : public histogram_scale {
public:
  date_scale(const date_rounding& rounding, const histogram_bounds& bounds,
             const value_printer& printer, std::int64_t now)
      : rounding_(rounding) {
    const auto parse = [&](const json_value& end) {
      return end.is(json_kind::number) ? end.as_double() : printer.parse(end, now);
    };
    const parsed_bounds hard = parse_ends(bounds.hard, "hard_bounds", parse);
    const parsed_bounds extended = parse_ends(bounds.extended, "extended_bounds", parse);
    require_inside(extended, hard);
    possible = {rounding.round(-date_rounding::horizon), rounding.round(date_rounding::horizon)};
    const auto length = static_cast<std::uint64_t>(rounding.usual_length());
    spare_bits = std::countr_zero(std::bit_floor(length));

    // As in Elasticsearch, bounds are rounded without the offset, and a range reaches the bucket
    // of the upper hard bound while a value does not.
    const date_rounding plain = rounding.without_offset();
    if (hard.min) {
      for_values.min = plain.round(millis_at(*hard.min));
      for_ranges.min = rounding.round(for_values.min);
    }
    if (hard.max) {
      for_ranges.max = plain.round(millis_at(*hard.max));
      for_values.max = for_ranges.max - 1;
    }
    if (extended.min)
      first_shown = nearest_start(plain.round(millis_at(*extended.min)) + rounding.offset());
    if (extended.max)
      last_shown = nearest_start(plain.round(millis_at(*extended.max)) + rounding.offset());
  }

  std::int64_t step_of(const value_kind& kind, std::int64_t key) override {
    return step_at(kind.family == value_family::number ? millis_at(kind.number_of(key))
                                                       : kind.millis_of(key));
  }

  row_values<std::int64_t> steps_of(value_reader& values, const doc_rows& rows,
                                    counted_vector<std::int64_t>& room) override {
    const value_kind& kind = values.kind();
    const row_values<std::int64_t> keys = values.keys(rows);
    room.resize(keys.values.size());
    if (kind.type == field_type::date) {
      std::transform(keys.values.begin(), keys.values.end(), room.begin(),
                     [this](std::int64_t time) { return step_at(time); });
    } else {
      std::transform(keys.values.begin(), keys.values.end(), room.begin(),
                     [&](std::int64_t key) { return step_of(kind, key); });
    }
    return {room, keys.rows};
  }

  [[nodiscard]] std::int64_t next(std::int64_t step) const override {
    return step < possible.max ? rounding_.next(step) : step + 1;
  }

  [[nodiscard]] finished_bucket bucket_at(std::int64_t step,
                                          const value_printer& printer) const override {
    return date_bucket(step, printer);
  }

private:
  /// Two neighbouring buckets. They cover all times that differ only in the `spare_bits`, unless a
  /// change of the clocks makes one short.
  struct known_buckets {
    std::int64_t first = 0;
    std::int64_t second = 0;
    std::int64_t end = 0;
  };

  static std::int64_t millis_at(double number) noexcept {
    constexpr auto horizon = static_cast<double>(date_rounding::horizon);
    return static_cast<std::int64_t>(std::clamp(number, -horizon, horizon));
  }

  [[nodiscard]] std::int64_t nearest_start(std::int64_t time) const {
    const std::int64_t before = rounding_.round(time);
    const std::int64_t after = next(before);
    return time - before <= after - time ? before : std::min(after, possible.max);
  }

  std::int64_t step_at(std::int64_t time) {
    known_buckets& known = known_[static_cast<std::size_t>(time >> spare_bits) % known_.size()];
    if (time < known.first || time >= known.end) [[unlikely]]
      return learn(known, time);
    return time < known.second ? known.first : known.second;
  }

  std::int64_t learn(known_buckets& known, std::int64_t time) const {
    if (time > possible.min && time < possible.max) {
      known.first = rounding_.round(time >> spare_bits << spare_bits);
      known.second = next(known.first);
      known.end = next(known.second);
    }
    return rounding_.round(time);
  }

  date_rounding rounding_;
  std::array<known_buckets, 1024> known_{};
};

}  // namespace

std::unique_ptr<histogram_scale> make_number_scale(double interval, double offset,
                                                   const histogram_bounds& bounds) {
  return std::make_unique<number_scale>(interval, offset, bounds);
}

std::unique_ptr<histogram_scale> make_date_scale(const date_rounding& rounding,
                                                 const histogram_bounds& bounds,
                                                 const value_printer& printer, std::int64_t now) {
  return std::make_unique<date_scale>(rounding, bounds, printer, now);
}

finished_bucket date_bucket(std::int64_t time, const value_printer& printer) {
  finished_bucket bucket{
      .label = printer.text_of(time), .position = static_cast<double>(time), .children = {}};
  json_writer out{bucket.members};
  if (printer.is_formatted())
    out.key("key_as_string").string(bucket.label);
  out.key("key").integer(time);
  return bucket;
}

}  // namespace troupe::aggregate
