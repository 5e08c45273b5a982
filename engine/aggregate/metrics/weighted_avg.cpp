#include <cmath>
#include <cstddef>
#include <limits>
#include <memory>

#include "engine/aggregate/metrics/field_metric.hpp"
#include "engine/aggregate/metrics/sums.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"

namespace troupe::aggregate {
namespace {

struct weighted_sums {
  compensated_sum products;
  compensated_sum weights;
};

class weighted_avg_metric final : public aggregation {
public:
  explicit weighted_avg_metric(const definition& given) : aggregation(shape::one_number) {
    for (const json_value& option : given.body.as_object()) {
      const std::string_view key = option.key();
      if (key == "value")
        read_source(option, given, values);
      else if (key == "weight")
        read_source(option, given, weights);
      else if ((key != "format" && key != "value_type") || !printing.read(option))
        given.refuse(option);
    }
    values.require_field();
    weights.require_field();
  }

  std::unique_ptr<collector> make_collector(shard_scope& shard) const override;
  std::unique_ptr<merger> make_merger(merge_scope& scope) const override;

  value_request values;
  value_request weights;
  value_request printing;

private:
  static void read_source(const json_value& options, const definition& given, value_request& out) {
    for (const json_value& option : options.as_object()) {
      if (!out.read(option))
        given.refuse(option);
    }
  }
};

class weighted_avg_collector final : public collector {
public:
  weighted_avg_collector(const weighted_avg_metric& metric, shard_scope& shard)
      : values_(metric.values, metric, numeric_families, shard),
        weights_(metric.weights, metric, numeric_families, shard),
        sums_(shard.memory) {}

  void begin_segment(std::size_t index) override {
    values_.open(index);
    weights_.open(index);
  }

  void collect(const doc_rows& rows) override {
    weighted_sums* sums = sums_.up_to(rows.owner_end);
    const row_values<double> values = values_.numbers(rows);
    const row_values<double> weights = weights_.numbers(rows);
    const std::size_t end = weights.values.size();
    std::size_t next = 0;
    for (std::size_t place = 0; place < values.values.size(); ++place) {
      const std::size_t row = values.row(place);
      while (next < end && weights.row(next) < row)
        ++next;
      if (next == end || weights.row(next) != row)
        continue;
      if (next + 1 < end && weights.row(next + 1) == row) {
        throw error{errors::illegal_argument,
                    "Encountered more than one weight for a single document."};
      }
      weighted_sums& own = sums[rows.owner(row)];
      own.products.add(values.values[place] * weights.values[next]);
      own.weights.add(weights.values[next]);
    }
  }

  void write(bucket_id owner, partial_writer& out) override {
    sums_.of(owner).products.write(out);
    sums_.of(owner).weights.write(out);
  }

private:
  value_reader values_;
  value_reader weights_;
  bucket_array<weighted_sums> sums_;
};

class weighted_avg_merger final : public merger {
public:
  weighted_avg_merger(const weighted_avg_metric& metric, merge_scope& scope)
      : printer_(metric.printing, {.family = value_family::number, .type = field_type::float64}),
        sums_(scope.memory) {}

  void add(bucket_id owner, partial_reader& in) override {
    sums_[owner].products.add(in);
    sums_[owner].weights.add(in);
  }

  double number(bucket_id owner, std::string_view /*property*/) override {
    const double weight = sums_.of(owner).weights.value();
    return weight != 0 ? sums_.of(owner).products.value() / weight
                       : std::numeric_limits<double>::quiet_NaN();
  }

private:
  finished finish(bucket_id owner) override {
    const double value = number(owner, {});
    finished made;
    json_writer out{made.members};
    if (std::isnan(value)) {
      out.key("value").null();
      return made;
    }
    out.key("value").real(value);
    if (printer_.is_formatted())
      out.key("value_as_string").string(printer_.text_of(value));
    return made;
  }

  value_printer printer_;
  bucket_array<weighted_sums> sums_;
};

std::unique_ptr<collector> weighted_avg_metric::make_collector(shard_scope& shard) const {
  return std::make_unique<weighted_avg_collector>(*this, shard);
}

std::unique_ptr<merger> weighted_avg_metric::make_merger(merge_scope& scope) const {
  return std::make_unique<weighted_avg_merger>(*this, scope);
}

}  // namespace

std::unique_ptr<aggregation> read_weighted_avg(const definition& given) {
  return std::make_unique<weighted_avg_metric>(given);
}

}  // namespace troupe::aggregate
