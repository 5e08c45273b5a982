#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>

#include "engine/aggregate/metrics/field_metric.hpp"
#include "engine/aggregate/metrics/sums.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"

// `sum`, `avg`, `stats` and `extended_stats`: ever longer lists of figures of one summary.
namespace troupe::aggregate {
namespace {

enum class stats_level : std::uint8_t { sum, avg, stats, extended };

struct number_summary {
  std::int64_t count = 0;
  compensated_sum sum;
  extremes range;
  compensated_sum squares;
};

struct named_figure {
  std::string_view name;
  double value;
};

/// In the order of the reply.
struct stats_figures {
  stats_figures(const number_summary& of, double sigma) : count(static_cast<double>(of.count)) {
    const double sum = of.sum.value();
    const double mean = sum / count;
    const double scatter = std::max(of.squares.value() - sum * sum / count, 0.0);
    const double variance = scatter / count;
    const double sampled = scatter / (count - 1);
    const double deviation = std::sqrt(variance);
    const double sampled_deviation = std::sqrt(sampled);
    basic = {{{"min", of.range.min}, {"max", of.range.max}, {"avg", mean}, {"sum", sum}}};
    spread = {{{"sum_of_squares", of.squares.value()},
               {"variance", variance},
               {"variance_population", variance},
               {"variance_sampling", sampled},
               {"std_deviation", deviation},
               {"std_deviation_population", deviation},
               {"std_deviation_sampling", sampled_deviation}}};
    bounds = {{{"upper", mean + deviation * sigma},
               {"lower", mean - deviation * sigma},
               {"upper_population", mean + deviation * sigma},
               {"lower_population", mean - deviation * sigma},
               {"upper_sampling", mean + sampled_deviation * sigma},
               {"lower_sampling", mean - sampled_deviation * sigma}}};
  }

  [[nodiscard]] std::optional<double> find(std::string_view name, stats_level level) const {
    if (name == "count")
      return count;
    if (const auto found = among(basic, name); found || level != stats_level::extended)
      return found;
    if (const auto found = among(spread, name))
      return found;
    for (const std::string_view prefix : {"std_deviation_bounds.", "std_"}) {
      if (name.starts_with(prefix))
        return among(bounds, name.substr(prefix.size()));
    }
    return std::nullopt;
  }

  static std::optional<double> among(std::span<const named_figure> figures, std::string_view name) {
    const auto found = std::ranges::find(figures, name, &named_figure::name);
    return found != figures.end() ? std::optional{found->value} : std::nullopt;
  }

  double count;
  std::array<named_figure, 4> basic{};
  std::array<named_figure, 7> spread{};
  std::array<named_figure, 6> bounds{};
};

double read_sigma(const json_value& option) {
  try {
    return option.as_double();
  } catch (const error& cause) {
    throw error{errors::malformed_json, "[extended_stats] failed to parse field [sigma]"}.caused_by(
        cause);
  }
}

class stats_metric final : public field_metric {
public:
  stats_metric(const definition& given, stats_level level)
      : field_metric(level < stats_level::stats ? shape::one_number : shape::metric), level(level) {
    for (const json_value& option : given.body.as_object()) {
      if (level == stats_level::extended && option.key() == "sigma")
        sigma = read_sigma(option);
      else if (!values.read(option))
        given.refuse(option);
    }
    if (sigma < 0) {
      throw error{errors::illegal_argument,
                  "[sigma] must be greater than or equal to 0. Found [{}] in [{}]",
                  java_spelling(sigma), given.name};
    }
    values.require_field();
  }

  std::unique_ptr<collector> make_collector(shard_scope& shard) const override;
  std::unique_ptr<merger> make_merger(merge_scope& scope) const override;
  bool has_number(std::string_view property) const override {
    if (form == shape::one_number)
      return aggregation::has_number(property);
    return stats_figures{{}, sigma}.find(property, level).has_value();
  }

  stats_level level;
  double sigma = 2;
};

template <stats_level Level>
class stats_collector final : public field_metric_collector {
public:
  stats_collector(const stats_metric& metric, shard_scope& shard)
      : field_metric_collector(metric, numeric_families, shard), summaries_(shard.memory) {}

  void collect(const doc_rows& rows) override {
    number_summary* summaries = summaries_.up_to(rows.owner_end);
    const auto many = [summaries](bucket_id owner, std::span<const double> values) {
      number_summary& summary = summaries[owner];
      summary.count += std::ssize(values);
      summary.sum.add(values);
      if constexpr (Level >= stats_level::stats)
        summary.range.add(values);
      if constexpr (Level == stats_level::extended)
        summary.squares.add_squares(values);
    };
    const auto one = [summaries](bucket_id owner, double value) {
      number_summary& summary = summaries[owner];
      ++summary.count;
      summary.sum.add(value);
      if constexpr (Level >= stats_level::stats)
        summary.range.add(value);
      if constexpr (Level == stats_level::extended)
        summary.squares.add(value * value);
    };
    for_each_owner(rows, values_.numbers(rows), many, one);
  }

  void write(bucket_id owner, partial_writer& out) override {
    const number_summary& summary = summaries_.of(owner);
    out.integer(summary.count);
    summary.sum.write(out);
    if constexpr (Level >= stats_level::stats)
      summary.range.write(out);
    if constexpr (Level == stats_level::extended)
      summary.squares.write(out);
  }

private:
  bucket_array<number_summary> summaries_;
};

class stats_merger final : public field_metric_merger {
public:
  stats_merger(const stats_metric& metric, merge_scope& scope)
      : field_metric_merger(metric.values), metric_(metric), summaries_(scope.memory) {}

  void add(bucket_id owner, partial_reader& in) override {
    number_summary& summary = summaries_[owner];
    summary.count = add_value_count(summary.count, in);
    summary.sum.add(in);
    if (metric_.level >= stats_level::stats)
      summary.range.add(in);
    if (metric_.level == stats_level::extended)
      summary.squares.add(in);
  }

  double number(bucket_id owner, std::string_view property) override {
    const number_summary& summary = summaries_.of(owner);
    if (metric_.level == stats_level::sum)
      return summary.sum.value();
    if (metric_.level == stats_level::avg)
      return summary.sum.value() / static_cast<double>(summary.count);
    return stats_figures{summary, metric_.sigma}
        .find(property, metric_.level)
        .value_or(std::numeric_limits<double>::quiet_NaN());
  }

private:
  finished finish(bucket_id owner) override {
    const number_summary& summary = summaries_.of(owner);
    const bool exists = summary.count != 0;
    if (metric_.level < stats_level::stats)
      return one_value(number(owner, {}), exists || metric_.level == stats_level::sum);

    const stats_figures figures{summary, metric_.sigma};
    finished made;
    json_writer out{made.members};
    out.key("count").integer(summary.count);
    write_figures(out, figures.basic, exists);
    if (exists)
      write_texts(out, figures.basic);
    if (metric_.level == stats_level::stats)
      return made;

    write_figures(out, figures.spread, exists);
    out.key("std_deviation_bounds").begin_object();
    write_figures(out, figures.bounds, exists);
    out.end_object();
    if (exists && is_formatted()) {
      write_texts(out, figures.spread);
      out.key("std_deviation_bounds_as_string").begin_object();
      for (const auto& [name, value] : figures.bounds)
        out.key(name).string(kind_.printer().text_of(value));
      out.end_object();
    }
    return made;
  }

  static void write_figures(json_writer& out, std::span<const named_figure> figures, bool exists) {
    for (const auto& [name, value] : figures) {
      if (exists || name == "sum")
        out.key(name).real(value);
      else
        out.key(name).null();
    }
  }

  void write_texts(json_writer& out, std::span<const named_figure> figures) {
    for (const auto& [name, value] : figures)
      write_text(out, name, value);
  }

  const stats_metric& metric_;
  bucket_array<number_summary> summaries_;
};

std::unique_ptr<collector> stats_metric::make_collector(shard_scope& shard) const {
  if (level == stats_level::extended)
    return std::make_unique<stats_collector<stats_level::extended>>(*this, shard);
  if (level == stats_level::stats)
    return std::make_unique<stats_collector<stats_level::stats>>(*this, shard);
  return std::make_unique<stats_collector<stats_level::avg>>(*this, shard);
}

std::unique_ptr<merger> stats_metric::make_merger(merge_scope& scope) const {
  return std::make_unique<stats_merger>(*this, scope);
}

}  // namespace

std::unique_ptr<aggregation> read_sum(const definition& given) {
  return std::make_unique<stats_metric>(given, stats_level::sum);
}

std::unique_ptr<aggregation> read_avg(const definition& given) {
  return std::make_unique<stats_metric>(given, stats_level::avg);
}

std::unique_ptr<aggregation> read_stats(const definition& given) {
  return std::make_unique<stats_metric>(given, stats_level::stats);
}

std::unique_ptr<aggregation> read_extended_stats(const definition& given) {
  return std::make_unique<stats_metric>(given, stats_level::extended);
}

}  // namespace troupe::aggregate
