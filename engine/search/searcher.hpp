#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <memory>
#include <optional>

#include "engine/index/view.hpp"
#include "engine/query/query.hpp"
#include "engine/search/ranking.hpp"
#include "engine/search/statistics.hpp"

namespace troupe {

/// One query on one view. Making it looks each term up once; everything else reuses that. Borrows
/// the view and the query's mapping. Use from one thread at a time.
class searcher {
public:
  searcher(const view& documents, query wanted);
  searcher(searcher&& other) noexcept;
  ~searcher();

  /// False only if nothing can match, judging by dictionaries and by the bounds of columns.
  [[nodiscard]] bool can_match() const;
  /// About how many microseconds `rank` may take.
  [[nodiscard]] std::uint64_t estimated_cost(const ranking& order) const;

  /// This view's statistics for the terms that are scored.
  [[nodiscard]] statistics local_statistics() const;
  /// Scores by `global` wherever it has the field and the term.
  void use_statistics(const statistics& global);

  /// Asks `should_stop` now and then, and returns what it has so far once that says true.
  [[nodiscard]] ranked_hits rank(const ranking& order, absl::FunctionRef<bool()> should_stop) const;
  [[nodiscard]] ranked_hits rank(const ranking& order) const {
    return rank(order, [] { return false; });
  }

private:
  struct plan;
  std::unique_ptr<plan> plan_;
};

/// The value that the best document of the view could have for `key`, which sorts by a field.
/// Nothing if that is unknown.
[[nodiscard]] std::optional<sort_value> best_possible(const view& documents, const sort_key& key);

}  // namespace troupe
