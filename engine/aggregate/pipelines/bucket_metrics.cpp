#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "engine/aggregate/pipelines/path_pipeline.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"

// The `*_bucket` pipelines, which sum up one number of each bucket of a sibling.
namespace troupe::aggregate {
namespace {

/// The buckets that are no gaps, in order.
struct bucket_series {
  static constexpr double none = std::numeric_limits<double>::quiet_NaN();

  [[nodiscard]] double count() const noexcept { return static_cast<double>(values.size()); }
  [[nodiscard]] double sum() const { return std::accumulate(values.begin(), values.end(), 0.0); }
  [[nodiscard]] double mean() const { return values.empty() ? none : sum() / count(); }
  [[nodiscard]] double least() const { return values.empty() ? none : std::ranges::min(values); }
  [[nodiscard]] double most() const { return values.empty() ? none : std::ranges::max(values); }

  std::vector<double> values;
  std::vector<std::string_view> labels;
};

class bucket_metric : public path_pipeline {
public:
  void check(const surroundings& around) const final {
    const std::span<const std::string_view> steps = path().steps();
    std::span<const std::unique_ptr<aggregation>> level = around.siblings;
    for (std::size_t at = 0;;) {
      const auto found =
          std::ranges::find_if(level, [&](const auto& each) { return each->name == steps[at]; });
      if (found == level.end() && at == 0)
        throw validation_failure(
            fmt::format("buckets_path aggregation does not exist for aggregation [{}]: {}", name,
                        path().text()));
      if (found == level.end() || (*found)->form < aggregation::shape::one_bucket ||
          ++at == steps.size())
        break;
      if ((*found)->form >= aggregation::shape::buckets) {
        if (!is_bucket_key(steps[at]))
          return;
        if (++at == steps.size())
          break;
      }
      level = (*found)->children;
    }
    throw validation_failure(
        fmt::format("Unable to find unqualified multi-bucket aggregation in buckets_path. Path "
                    "must include a multi-bucket aggregation for aggregation [{}] for buckets "
                    "path: {}",
                    name, path().text()));
  }

  void run_beside(std::vector<finished>& siblings, merge_scope& scope) const final {
    deliver(sum_up(series_among(siblings)), siblings, scope);
  }

protected:
  [[nodiscard]] virtual finished sum_up(bucket_series series) const = 0;

private:
  [[nodiscard]] bucket_series series_among(std::span<const finished> level) const {
    const std::span<const std::string_view> steps = path().steps();
    bucket_series series;
    std::size_t at = 0;
    const finished* source = result_named(level, steps[at++]);
    while (source != nullptr &&
           (source->listed == finished::listing::inlined || is_bucket_key(steps[at]))) {
      const finished_bucket* inner = source->listed == finished::listing::inlined
                                         ? &source->buckets.front()
                                         : bucket_keyed(*source, steps[at++]);
      source = inner == nullptr ? nullptr : result_named(inner->children, steps[at++]);
    }
    if (source == nullptr)
      return series;
    for (const finished_bucket& bucket : source->buckets) {
      const std::optional<double> value = path().value_in(bucket, gaps(), at);
      if (value && !std::isnan(*value)) {
        series.values.push_back(*value);
        series.labels.emplace_back(bucket.label);
      }
    }
    return series;
  }
};

/// `sum_bucket` and `avg_bucket`.
class total_bucket final : public bucket_metric {
  [[nodiscard]] finished sum_up(bucket_series series) const override {
    finished result{.type = "simple_value"};
    add_number(result, "value", type == "sum_bucket" ? series.sum() : series.mean());
    return result;
  }
};

/// `min_bucket` and `max_bucket`.
class extreme_bucket final : public bucket_metric {
  [[nodiscard]] finished sum_up(bucket_series series) const override {
    const double extreme = type == "min_bucket" ? series.least() : series.most();
    finished result{.type = "bucket_metric_value"};
    add_number(result, "value", extreme);
    json_writer out{result.members += ','};
    out.key("keys").begin_array();
    for (std::size_t place = 0; place < series.values.size(); ++place)
      if (series.values[place] == extreme)
        out.string(series.labels[place]);
    out.end_array();
    return result;
  }
};

class stats_bucket : public bucket_metric {
protected:
  [[nodiscard]] finished sum_up(bucket_series series) const override {
    finished result{.numbers = {{"count", series.count()}}};
    json_writer{result.members}.key("count").integer(std::ssize(series.values));
    add_number(result, "min", series.least());
    add_number(result, "max", series.most());
    add_number(result, "avg", series.mean());
    if (series.values.empty()) {
      result.members += R"(,"sum":0.0)";
      result.numbers.emplace_back("sum", 0);
    } else {
      add_number(result, "sum", series.sum());
    }
    return result;
  }
};

class extended_stats_bucket final : public stats_bucket {
  using named_number = std::pair<std::string_view, double>;

  bool read_option(const json_value& option) override {
    if (option.key() != "sigma")
      return false;
    sigma_ = option.as_double();
    if (sigma_ < 0)
      throw error{errors::illegal_argument, "sigma must be a non-negative double"};
    return true;
  }

  [[nodiscard]] finished sum_up(bucket_series series) const override {
    const std::vector<double>& values = series.values;
    const double count = series.count();
    const double sum = series.sum();
    const double mean = series.mean();
    const double squares =
        values.empty() ? bucket_series::none
                       : std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
    const double spread = values.empty() ? squares : std::max(squares - sum * sum / count, 0.0);
    const double population = spread / count;
    const double sampling = spread / (count - 1);
    const double reach = sigma_ * std::sqrt(population);
    const double sampling_reach = sigma_ * std::sqrt(sampling);

    finished result = stats_bucket::sum_up(series);
    json_writer out{result.members += ','};
    // As in Elasticsearch, what one value leaves undefined is "NaN" and not null.
    const auto write = [&](const named_number& member) {
      if (values.empty())
        out.key(member.first).null();
      else
        out.key(member.first).real(member.second);
    };
    const std::array<named_number, 7> moments{{{"sum_of_squares", squares},
                                               {"variance", population},
                                               {"variance_population", population},
                                               {"variance_sampling", sampling},
                                               {"std_deviation", std::sqrt(population)},
                                               {"std_deviation_population", std::sqrt(population)},
                                               {"std_deviation_sampling", std::sqrt(sampling)}}};
    for (const named_number& each : moments) {
      write(each);
      result.numbers.emplace_back(each.first, each.second);
    }
    const std::array<named_number, 6> bounds{{{"upper", mean + reach},
                                              {"lower", mean - reach},
                                              {"upper_population", mean + reach},
                                              {"lower_population", mean - reach},
                                              {"upper_sampling", mean + sampling_reach},
                                              {"lower_sampling", mean - sampling_reach}}};
    out.key("std_deviation_bounds").begin_object();
    for (const named_number& each : bounds) {
      write(each);
      result.numbers.emplace_back(fmt::format("std_{}", each.first), each.second);
    }
    out.end_object();
    if (is_formatted() && !values.empty()) {
      for (const auto& [key, number] : moments)
        out.key(fmt::format("{}_as_string", key)).string(text_of(number));
      out.key("std_deviation_bounds_as_string").begin_object();
      for (const auto& [key, number] : bounds)
        out.key(key).string(text_of(number));
      out.end_object();
    }
    return result;
  }

  double sigma_ = 2;
};

/// Gives the value of the nearest rank, never one between two.
class percentiles_bucket final : public bucket_metric {
  bool read_option(const json_value& option) override {
    if (option.key() == "keyed") {
      is_keyed_ = option.as_bool();
      return true;
    }
    if (option.key() != "percents")
      return false;
    percents_.clear();
    for (const json_value& each : option.as_array()) {
      percents_.push_back(each.as_double());
      if (const bool fits = percents_.back() >= 0 && percents_.back() <= 100; !fits)
        throw error{errors::illegal_argument,
                    "percents must only contain non-null doubles from 0.0-100.0 inclusive"};
    }
    return true;
  }

  [[nodiscard]] finished sum_up(bucket_series series) const override {
    std::ranges::sort(series.values);
    finished result;
    json_writer out{result.members};
    out.key("values");
    if (is_keyed_)
      out.begin_object();
    else
      out.begin_array();
    for (const double percent : percents_) {
      const std::string label = java_spelling(percent);
      const double value = series.values.empty()
                               ? bucket_series::none
                               : series.values[static_cast<std::size_t>(
                                     std::llround(percent / 100 * (series.count() - 1)))];
      result.numbers.emplace_back(label, value);
      if (is_keyed_) {
        write_number(out, label, value);
        write_text(out, label, value);
      } else {
        out.begin_object().key("key").real(percent);
        write_number(out, "value", value);
        write_text(out, label, value);
        out.end_object();
      }
    }
    if (is_keyed_)
      out.end_object();
    else
      out.end_array();
    return result;
  }

  std::vector<double> percents_{1, 5, 25, 50, 75, 95, 99};
  bool is_keyed_ = true;
};

}  // namespace

std::shared_ptr<path_pipeline> make_bucket_metric(std::string_view type) {
  if (type == "sum_bucket" || type == "avg_bucket")
    return std::make_shared<total_bucket>();
  if (type == "min_bucket" || type == "max_bucket")
    return std::make_shared<extreme_bucket>();
  if (type == "stats_bucket")
    return std::make_shared<stats_bucket>();
  if (type == "extended_stats_bucket")
    return std::make_shared<extended_stats_bucket>();
  if (type == "percentiles_bucket")
    return std::make_shared<percentiles_bucket>();
  return nullptr;
}

}  // namespace troupe::aggregate
