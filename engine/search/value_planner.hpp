#pragma once

#include "engine/index/format/field_reader.hpp"
#include "engine/query/query.hpp"
#include "engine/search/planner.hpp"
#include "engine/search/value_matchers.hpp"

namespace troupe {

/// Plans the queries that ask for a field's values and give all matches one score. It picks
/// between the field's column and its lists by which will read less. Null means no match.
class value_planner {
public:
  value_planner(const field_reader& field, doc_id doc_count, float score,
                matcher_pool& pool) noexcept
      : field_(field), doc_count_(doc_count), score_(score), pool_(pool) {}

  [[nodiscard]] matcher* plan(const term_set_query& wanted) const;
  [[nodiscard]] matcher* plan(const term_range_query& wanted) const;
  [[nodiscard]] matcher* plan(const number_query& wanted) const;
  [[nodiscard]] matcher* plan(const exists_query& wanted) const;

private:
  struct lists;

  [[nodiscard]] matcher* plan_ordinals(std::vector<key_range> ordinals, lists matching) const;
  [[nodiscard]] matcher* cheaper_of(key_set wanted, lists matching) const;

  const field_reader& field_;
  doc_id doc_count_;
  float score_;
  matcher_pool& pool_;
};

}  // namespace troupe
