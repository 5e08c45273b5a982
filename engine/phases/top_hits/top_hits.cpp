#include "engine/phases/top_hits/top_hits.hpp"

#include <algorithm>

#include "engine/aggregate/basic/nested.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/mapping/mapping.hpp"
#include "engine/phases/hits_request.hpp"
#include "engine/phases/page_writer.hpp"
#include "engine/phases/top_hits/parts.hpp"

namespace troupe::aggregate {
namespace {

class top_hits final : public aggregation {
public:
  explicit top_hits(const definition& given) : aggregation(shape::metric) {
    hits_parser common{wanted_, &given.references};
    for (const json_value& option : given.body.as_object())
      if (!common.read(option))
        refuse_key(option);
    common.finish();
    if (wanted_.size == 0)
      throw error{errors::illegal_argument,
                  "[size] of the [top_hits] aggregation [{}] must be greater than 0", given.name};
  }

  [[nodiscard]] std::unique_ptr<collector> make_collector(shard_scope& shard) const override {
    const std::int64_t limit =
        shard.fields.index_settings().integer("index.max_inner_result_window", 100);
    if (const std::int64_t window = std::int64_t{wanted_.from} + wanted_.size; window > limit)
      throw error{errors::illegal_argument,
                  "Top hits result window is too large, the top hits aggregator [{}]'s from + size "
                  "must be less than or equal to: [{}] but was [{}]. This limit can be set by "
                  "changing the [index.max_inner_result_window] index level setting.",
                  name, limit, window};
    check_page(wanted_, nullptr, shard.fields, shard.context);
    return make_top_hits_collector(wanted_, nested_path_around(*this), shard);
  }

  [[nodiscard]] std::unique_ptr<merger> make_merger(merge_scope& scope) const override {
    return make_top_hits_merger(wanted_, scope);
  }

  [[nodiscard]] bool needs_scores() const noexcept override {
    return wanted_.sort.empty() || wanted_.track_scores ||
           std::ranges::count(wanted_.sort, sort_key::source::score, &sort_request::by) > 0;
  }

  [[nodiscard]] bool is_bulky() const noexcept override { return true; }

private:
  hits_request wanted_{.size = 3};
};

}  // namespace

std::unique_ptr<aggregation> read_top_hits(const definition& given) {
  return std::make_unique<top_hits>(given);
}

}  // namespace troupe::aggregate
