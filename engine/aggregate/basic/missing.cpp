#include <array>

#include "engine/aggregate/basic/fixed_buckets.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/aggregate/values.hpp"

namespace troupe::aggregate {
namespace {

constexpr std::array families_that_can_lack{
    value_family::keyword, value_family::number, value_family::date, value_family::boolean,
    value_family::ip,      value_family::point,  value_family::range};

class missing_collector final : public slot_collector {
public:
  missing_collector(const value_request& request, const aggregation& node, shard_scope& shard)
      : slot_collector(shard), values_(request, node, families_that_can_lack, shard) {}

  void begin_segment(std::size_t index) override {
    slot_collector::begin_segment(index);
    values_.open(index);
  }

  void collect(const doc_rows& rows) override {
    if (values_.bounds().one_each)
      return;
    const row_values<std::int64_t> found = values_.keys(rows);
    if (found.rows == nullptr)
      return;
    std::array<bool, max_rows> has_value{};
    for (std::size_t i = 0; i < found.values.size(); ++i)
      has_value[found.rows[i]] = true;
    for (std::size_t row = 0; row < rows.size(); ++row)
      if (!has_value[row])
        put_row(rows, row, rows.owner(row));
    flush(rows);
  }

  void collect_run(doc_range docs, bucket_id owner) override {
    while (!docs.empty()) {
      const doc_range part = docs.within(docs_of_zone(docs.from / zone_size, docs.to));
      const value_bounds known = values_.bounds(part);
      if (known.empty())
        put_run(part, owner);
      else if (!known.one_each)
        slot_collector::collect_run(part, owner);
      docs.from = part.to;
    }
  }

private:
  value_reader values_;
};

class missing_aggregation final : public single_bucket_aggregation {
public:
  explicit missing_aggregation(const definition& given) {
    for (const json_value& option : given.body.as_object())
      if (!request_.read(option))
        given.refuse(option);
    request_.require_field();
  }

  std::unique_ptr<collector> make_collector(shard_scope& shard) const override {
    return std::make_unique<missing_collector>(request_, *this, shard);
  }

private:
  value_request request_;
};

}  // namespace

std::unique_ptr<aggregation> read_missing(const definition& given) {
  return std::make_unique<missing_aggregation>(given);
}

}  // namespace troupe::aggregate
