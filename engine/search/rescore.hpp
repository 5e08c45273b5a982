#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <span>
#include <vector>

#include "engine/search/rescore_request.hpp"
#include "engine/search/searcher.hpp"

namespace troupe {

/// Scores a shard's best hits again by further queries, one after another. Borrows the view, the
/// requests and the queries' mapping. Use from one thread at a time.
class rescorer {
public:
  /// `queries` has the `rescore_query` of each request, fitted to the shard's mapping.
  rescorer(const view& documents, std::span<const rescore_request> requests,
           std::span<const query> queries);

  /// As `searcher`'s.
  [[nodiscard]] std::uint64_t preparation_cost() const;
  [[nodiscard]] std::uint64_t estimated_cost() const;
  [[nodiscard]] statistics local_statistics(statistics others) const;
  void use_statistics(const statistics& global);

  /// Changes the scores, their order and `max_score`. The hits were ranked by score alone, with no
  /// `score_floor`. Their groups and sort values, if they have any, move with them.
  void apply(ranked_hits& ranked, absl::FunctionRef<bool()> should_stop);

  /// After `apply`: explains a hit's last score, given the explanation of its first.
  [[nodiscard]] explanation explain(doc_id doc, explanation first) const;

private:
  struct stage {
    const rescore_request& request;
    searcher second;
    /// The hits that were in the window.
    std::vector<doc_id> rescored{};
  };

  std::vector<stage> stages_;
};

}  // namespace troupe
