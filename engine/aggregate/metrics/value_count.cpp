#include <cstdint>
#include <memory>

#include "engine/aggregate/metrics/field_metric.hpp"
#include "engine/aggregate/reading.hpp"

namespace troupe::aggregate {
namespace {

class value_count_collector final : public field_metric_collector {
public:
  value_count_collector(const field_metric& metric, shard_scope& shard)
      : field_metric_collector(metric, countable_families, shard), counts_(shard.memory) {}

  void collect(const doc_rows& rows) override {
    std::int64_t* counts = counts_.up_to(rows.owner_end);
    if (rows.owners == nullptr && has_one_each(values_.bounds())) {
      counts[rows.only_owner] += std::ssize(rows.docs);
      return;
    }
    for_each_owner(
        rows, values_.keys(rows),
        [counts](bucket_id owner, auto keys) { counts[owner] += std::ssize(keys); },
        [counts](bucket_id owner, std::int64_t /*key*/) { ++counts[owner]; });
  }

  void collect_run(doc_range docs, bucket_id owner) override {
    if (has_one_each(values_.bounds(docs)))
      counts_[owner] += docs.size();
    else
      collector::collect_run(docs, owner);
  }

  void write(bucket_id owner, partial_writer& out) override { out.integer(counts_.of(owner)); }

private:
  static bool has_one_each(const value_bounds& bounds) noexcept {
    return !bounds.empty() && bounds.one_each;
  }

  bucket_array<std::int64_t> counts_;
};

class value_count_merger final : public field_metric_merger {
public:
  value_count_merger(const field_metric& metric, merge_scope& scope)
      : field_metric_merger(metric.values), counts_(scope.memory) {}

  void add(bucket_id owner, partial_reader& in) override {
    std::int64_t& count = counts_[owner];
    count = add_value_count(count, in);
  }
  double number(bucket_id owner, std::string_view /*property*/) override {
    return static_cast<double>(counts_.of(owner));
  }

private:
  finished finish(bucket_id owner) override { return one_count(counts_.of(owner)); }

  bucket_array<std::int64_t> counts_;
};

class value_count_metric final : public field_metric {
public:
  explicit value_count_metric(const definition& given) : field_metric(shape::one_number) {
    for (const json_value& option : given.body.as_object()) {
      if (!values.read(option))
        given.refuse(option);
    }
    values.require_field();
  }

  std::unique_ptr<collector> make_collector(shard_scope& shard) const override {
    return std::make_unique<value_count_collector>(*this, shard);
  }
  std::unique_ptr<merger> make_merger(merge_scope& scope) const override {
    return std::make_unique<value_count_merger>(*this, scope);
  }
};

}  // namespace

std::unique_ptr<aggregation> read_value_count(const definition& given) {
  return std::make_unique<value_count_metric>(given);
}

}  // namespace troupe::aggregate
