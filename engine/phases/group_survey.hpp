#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <string>

#include "engine/search/ranking.hpp"
#include "schema/search.capnp.h"

// What no one shard knows of collapsed groups: how many there are, and which were on earlier pages
// by another shard's hits. Shards tell both in a round before the query. Each function throws a 400
// if the groups take too much memory, and `errors::search_timeout` if it is told to stop.
namespace troupe {

class searcher;
class view;

/// Groups by their values as text.
class group_set {
public:
  void add(schema::Terms::Reader groups);
  /// `text` is as `group_as_text` gives it.
  [[nodiscard]] bool contains(const sort_value& text) const;
  [[nodiscard]] std::size_t size() const noexcept {
    return values_.size() + (has_missing_ ? 1 : 0);
  }
  /// In order.
  void write(schema::Terms::Builder out) const;

private:
  absl::flat_hash_set<std::string> values_;
  /// Whether it has the group of documents without a value.
  bool has_missing_ = false;
  std::size_t bytes_ = 0;
};

/// Writes the groups of all hits to `all`, or just their `count` if the shard `is_alone`.
void survey_all_groups(const searcher& source, const view& documents, const field_mapping& field,
                       bool is_alone, absl::FunctionRef<bool()> should_stop,
                       schema::GroupsResult::Builder out);

/// Writes the groups with a hit that does not sort after `order.after`. The work follows their
/// number, not that of all groups.
void survey_passed_groups(const searcher& source, ranking order,
                          absl::FunctionRef<bool()> should_stop, schema::Terms::Builder out);

/// The best `order.size` groups that are not in `passed` and sort after `order.after`. This one
/// returns what it has when it is told to stop.
[[nodiscard]] ranked_hits rank_further_groups(const searcher& source, ranking order,
                                              const group_set& passed,
                                              absl::FunctionRef<bool()> should_stop);

}  // namespace troupe
