#include <cmath>
#include <memory>

#include "engine/aggregate/metrics/distribution.hpp"
#include "engine/aggregate/metrics/t_digest.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"

namespace troupe::aggregate {
namespace {

class median_deviation_merger final : public distribution_merger<t_digest> {
public:
  using distribution_merger::distribution_merger;

  double number(bucket_id owner, std::string_view /*property*/) override {
    return sketch_of(owner).median_absolute_deviation();
  }

private:
  finished finish(bucket_id owner) override {
    const double value = number(owner, {});
    return one_value(value, !std::isnan(value));
  }
};

class median_deviation_metric final : public field_metric {
public:
  explicit median_deviation_metric(const definition& given) : field_metric(shape::one_number) {
    for (const json_value& option : given.body.as_object()) {
      if (option.key() == "compression")
        compression_ = option.as_double();
      else if (option.key() == "execution_hint")
        check_digest_hint(option.as_text());
      else if (!values.read(option))
        given.refuse(option);
    }
    if (compression_ <= 0 || std::isnan(compression_)) {
      throw error{errors::illegal_argument,
                  "[compression] must be greater than 0. Found [{}] in [{}]",
                  java_spelling(compression_), given.name};
    }
    values.require_field();
  }

  std::unique_ptr<collector> make_collector(shard_scope& shard) const override {
    return std::make_unique<distribution_collector<t_digest>>(
        *this, t_digest{shard.memory, compression_}, shard);
  }
  std::unique_ptr<merger> make_merger(merge_scope& scope) const override {
    return std::make_unique<median_deviation_merger>(*this, t_digest{scope.memory, compression_},
                                                     scope);
  }
  bool is_bulky() const noexcept override { return true; }

private:
  double compression_ = 1000;
};

}  // namespace

std::unique_ptr<aggregation> read_median_absolute_deviation(const definition& given) {
  return std::make_unique<median_deviation_metric>(given);
}

}  // namespace troupe::aggregate
