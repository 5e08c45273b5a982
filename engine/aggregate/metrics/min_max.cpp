#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <utility>

#include "engine/aggregate/metrics/field_metric.hpp"
#include "engine/aggregate/metrics/sums.hpp"
#include "engine/aggregate/reading.hpp"

namespace troupe::aggregate {
namespace {

constexpr double no_extreme = std::numeric_limits<double>::infinity();

/// Keeps the least of the values times `sign`, which is -1 for `max`.
class extreme_collector final : public field_metric_collector {
public:
  extreme_collector(const field_metric& metric, double sign, shard_scope& shard)
      : field_metric_collector(metric, numeric_families, shard),
        sign_(sign),
        least_(shard.memory, no_extreme) {}

  void collect(const doc_rows& rows) override {
    double* least = least_.up_to(rows.owner_end);
    const doc_range around{rows.docs.front(), rows.docs.back() + 1};
    if (rows.owners == nullptr && around.size() <= zone_size &&
        best_possible(around) >= least[rows.only_owner])
      return;
    const auto one = [least, sign = sign_](bucket_id owner, double value) {
      least[owner] = std::min(least[owner], sign * value);
    };
    const auto many = [&](bucket_id owner, std::span<const double> values) {
      extremes found;
      found.add(values);
      one(owner, sign_ > 0 ? found.min : found.max);
    };
    for_each_owner(rows, values_.numbers(rows), many, one);
  }

  /// Halves the run and takes the more promising half first, so that the other is seldom read.
  void collect_run(doc_range docs, bucket_id owner) override {
    if (docs.size() <= max_rows) {
      collector::collect_run(docs, owner);
      return;
    }
    const doc_id middle = (docs.from + docs.size() / 2) / block_size * block_size;
    std::pair first{best_possible({docs.from, middle}), doc_range{docs.from, middle}};
    std::pair second{best_possible({middle, docs.to}), doc_range{middle, docs.to}};
    if (second.first < first.first)
      std::swap(first, second);
    for (const auto& [best, half] : {first, second}) {
      if (best < least_.of(owner))
        collect_run(half, owner);
    }
  }

  void write(bucket_id owner, partial_writer& out) override { out.real(least_.of(owner)); }

private:
  [[nodiscard]] double best_possible(doc_range docs) const noexcept {
    const value_bounds bounds = values_.bounds(docs);
    if (bounds.empty())
      return no_extreme;
    return sign_ * values_.kind().number_of(sign_ > 0 ? bounds.min : bounds.max);
  }

  double sign_;
  bucket_array<double> least_;
};

class extreme_merger final : public field_metric_merger {
public:
  extreme_merger(const field_metric& metric, double sign, merge_scope& scope)
      : field_metric_merger(metric.values), sign_(sign), least_(scope.memory, no_extreme) {}

  void add(bucket_id owner, partial_reader& in) override {
    double& least = least_[owner];
    least = std::min(least, in.real());
  }

  /// Infinite without values, which is where Elasticsearch sorts such a bucket.
  double number(bucket_id owner, std::string_view /*property*/) override {
    return sign_ * least_.of(owner);
  }

private:
  finished finish(bucket_id owner) override {
    const double value = number(owner, {});
    return one_value(value, !std::isinf(value));
  }

  double sign_;
  bucket_array<double> least_;
};

class extreme_metric final : public field_metric {
public:
  extreme_metric(const definition& given, double sign)
      : field_metric(shape::one_number), sign_(sign) {
    for (const json_value& option : given.body.as_object()) {
      if (!values.read(option))
        given.refuse(option);
    }
    values.require_field();
  }

  std::unique_ptr<collector> make_collector(shard_scope& shard) const override {
    return std::make_unique<extreme_collector>(*this, sign_, shard);
  }
  std::unique_ptr<merger> make_merger(merge_scope& scope) const override {
    return std::make_unique<extreme_merger>(*this, sign_, scope);
  }

private:
  double sign_;
};

}  // namespace

std::unique_ptr<aggregation> read_min(const definition& given) {
  return std::make_unique<extreme_metric>(given, 1);
}

std::unique_ptr<aggregation> read_max(const definition& given) {
  return std::make_unique<extreme_metric>(given, -1);
}

}  // namespace troupe::aggregate
