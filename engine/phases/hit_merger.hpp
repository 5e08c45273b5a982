#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/search.capnp.h"

namespace troupe {

class error;
struct hits_request;

/// Where a hit is to be fetched from. Between hits that sort alike, the lesser address wins.
struct hit_address {
  /// The shard's place in the search's list.
  std::uint32_t shard;
  /// The hit's place in the shard's result.
  std::uint32_t rank;

  auto operator<=>(const hit_address&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// A hit's value for one sort key, in a form in which less is better. Integers and reals compare
/// exactly with each other.
struct sort_cell {
  /// A number's nearest double, as a key. For a term, whether it is missing and where that puts it.
  std::int64_t coarse;
  /// A number's whole part. For a term, where its bytes are.
  std::int64_t fine;

  auto operator<=>(const sort_cell&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct total_hits {
  std::uint64_t value = 0;
  /// Whether there are more.
  bool is_lower_bound = false;

  bool operator==(const total_hits&) const = default;
};

/// The page of a search, before its hits are fetched.
struct merged_hits {
  std::vector<hit_address> winners;
  /// If hits are collapsed, each winner's value of the collapse field.
  std::vector<std::optional<std::string>> groups;
  std::optional<total_hits> total;
  float max_score = std::numeric_limits<float>::quiet_NaN();
  std::uint32_t reduce_phases = 1;
};

/// The 400 for a field that one shard sorted as terms and another as numbers.
[[nodiscard]] error incompatible_sort(std::string_view field);

/// Merges the shards' sorted hits as they arrive. Their order of arrival makes no difference.
class hit_merger {
public:
  /// Reduces whenever `batch_size` results are waiting, or sooner if they are large. Borrows
  /// `request`.
  hit_merger(const hits_request& request, std::size_t batch_size);

  /// Throws a 400 if the shard sorted by terms and another by numbers.
  void add(std::uint32_t shard, schema::QueryResult::Reader result);

  /// A hit that scores less cannot reach the page any more.
  [[nodiscard]] std::optional<float> score_floor() const;
  /// How many more matches are worth counting.
  [[nodiscard]] std::uint64_t left_to_count() const noexcept;
  /// What a shard says of its best possible hit, in a form that compares.
  [[nodiscard]] std::optional<sort_cell> promise_of(schema::CanMatchResult::Reader shard) const;
  /// Whether a shard that promised this can still change the answer.
  [[nodiscard]] bool needs(const std::optional<sort_cell>& promise) const noexcept;

  [[nodiscard]] merged_hits finish() &&;

private:
  struct key_order {
    bool descending;
    bool missing_first;
    /// Unknown until a shard has hits.
    std::optional<bool> by_terms{};
    bool is_unsigned = false;
  };

  /// Hits in order, with a row of cells each: one for each sort key, then one for the group.
  struct run {
    std::vector<hit_address> hits;
    std::vector<sort_cell> cells;
    std::string terms;
  };

  struct row {
    const run* in;
    std::size_t index;
  };

  [[nodiscard]] bool collapses() const noexcept;
  [[nodiscard]] const sort_cell* cells_of(row hit) const noexcept;
  [[nodiscard]] std::optional<std::string_view> group_of(row hit) const noexcept;
  [[nodiscard]] bool sorts_before(row left, row right) const noexcept;
  [[nodiscard]] run read_run(std::uint32_t shard, schema::QueryResult::Reader result);
  void read_key(std::size_t key, schema::SortValues::Reader values, run& into);
  void read_terms(std::size_t column, schema::Terms::Reader terms, run& into) const;
  void raise_bar(const run& arrived);
  [[nodiscard]] std::optional<sort_cell> bar() const noexcept;
  void append(row hit, run& into) const;
  void reduce();

  const hits_request* request_;
  std::size_t batch_size_;
  std::vector<key_order> keys_;
  std::size_t row_size_;
  std::vector<run> waiting_;
  std::size_t waiting_bytes_ = 0;
  /// The best values yet seen for the first key, if it is a number: at most a window of them.
  std::vector<sort_cell> leaders_;
  std::uint64_t total_ = 0;
  float max_score_ = std::numeric_limits<float>::quiet_NaN();
  std::uint32_t reduce_phases_ = 0;
};

}  // namespace troupe
