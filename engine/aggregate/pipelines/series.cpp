#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "engine/aggregate/pipelines/path_pipeline.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/units.hpp"

// The pipelines that read a histogram's buckets in order, and add a number to each.
namespace troupe::aggregate {
namespace {

class series_pipeline : public path_pipeline {
public:
  void check(const surroundings& around) const final {
    const aggregation* parent = around.parent;
    if (parent != nullptr && parent->form == aggregation::shape::histogram)
      return;
    if (parent != nullptr && (parent->type == "histogram" || parent->type == "date_histogram"))
      throw validation_failure(fmt::format(
          "parent histogram of {} aggregation [{}] must have min_doc_count of 0", type, name));
    throw validation_failure(
        fmt::format("{} aggregation [{}] must have a histogram, date_histogram or "
                    "auto_date_histogram as parent{}",
                    type, name, parent == nullptr ? " but doesn't have a parent" : ""));
  }

protected:
  void add_value(finished_bucket& bucket, double value, merge_scope& scope) const {
    finished result{.type = "simple_value"};
    add_number(result, "value", value);
    deliver(std::move(result), bucket.children, scope);
  }
};

/// In milliseconds. Months and years have their mean length in the Gregorian calendar.
double length_of_unit(std::string_view unit) {
  struct calendar_unit {
    std::string_view name;
    std::string_view short_name;
    double seconds;
  };
  constexpr double year = 31'556'952;
  constexpr std::array<calendar_unit, 8> units{{{"second", "1s", 1},
                                                {"minute", "1m", 60},
                                                {"hour", "1h", 3'600},
                                                {"day", "1d", 86'400},
                                                {"week", "1w", 604'800},
                                                {"month", "1M", year / 12},
                                                {"quarter", "1q", year / 4},
                                                {"year", "1y", year}}};
  for (const calendar_unit& each : units)
    if (unit == each.name || unit == each.short_name)
      return each.seconds * 1000;
  return static_cast<double>(
      std::chrono::duration_cast<std::chrono::milliseconds>(parse_duration(unit, "unit")).count());
}

class derivative_pipeline final : public series_pipeline {
public:
  void run_within(finished& parent, merge_scope& scope) const override {
    std::optional<double> last;
    double last_position = 0;
    for (finished_bucket& bucket : parent.buckets) {
      const std::optional<double> value = path().value_in(bucket, gaps());
      if (value && last) {
        finished result{.type = "derivative"};
        const double change = *value - *last;
        add_number(result, "value", change);
        const double step = bucket.position - last_position;
        if (unit_ > 0 && step > 0)
          add_number(result, "normalized_value", change / (step / unit_));
        else
          result.numbers.emplace_back("normalized_value", change);
        deliver(std::move(result), bucket.children, scope);
      }
      last = value;
      last_position = bucket.position;
    }
  }

private:
  bool read_option(const json_value& option) override {
    if (option.key() != "unit")
      return false;
    unit_ = length_of_unit(option.as_text());
    return true;
  }

  double unit_ = 0;
};

class cumulative_sum_pipeline final : public series_pipeline {
public:
  void run_within(finished& parent, merge_scope& scope) const override {
    double sum = 0;
    for (finished_bucket& bucket : parent.buckets) {
      sum += path().value_in(bucket, gap_policy::insert_zeros).value_or(0);
      add_value(bucket, sum, scope);
    }
  }
};

class serial_diff_pipeline final : public series_pipeline {
public:
  void run_within(finished& parent, merge_scope& scope) const override {
    std::vector<double> values;
    for (finished_bucket& bucket : parent.buckets) {
      values.push_back(
          path().value_in(bucket, gaps()).value_or(std::numeric_limits<double>::quiet_NaN()));
      if (values.size() <= lag_)
        continue;
      const double change = values.back() - values[values.size() - 1 - lag_];
      if (!std::isnan(change))
        add_value(bucket, change, scope);
    }
  }

private:
  bool read_option(const json_value& option) override {
    if (option.key() != "lag")
      return false;
    const std::int64_t lag = option.as_integer();
    if (lag <= 0)
      throw error{errors::parsing,
                  "Lag must be a positive, non-zero integer.  Value supplied was{} in [{}]: [lag].",
                  lag, name};
    lag_ = static_cast<std::size_t>(lag);
    return true;
  }

  std::size_t lag_ = 1;
};

}  // namespace

std::shared_ptr<path_pipeline> make_series_pipeline(std::string_view type) {
  if (type == "derivative")
    return std::make_shared<derivative_pipeline>();
  if (type == "cumulative_sum")
    return std::make_shared<cumulative_sum_pipeline>();
  if (type == "serial_diff")
    return std::make_shared<serial_diff_pipeline>();
  return nullptr;
}

}  // namespace troupe::aggregate
