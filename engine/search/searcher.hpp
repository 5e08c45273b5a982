#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/index/view.hpp"
#include "engine/query/query.hpp"
#include "engine/search/ranking.hpp"
#include "engine/search/statistics.hpp"

namespace troupe {

class matcher;
struct explanation;

/// What keeps a match of the query from being a hit.
struct search_limits {
  std::optional<query> post_filter{};
  std::optional<float> min_score{};
  /// Only this many of the matches that pass the two above are used, in the order of documents.
  /// Zero is no limit.
  std::uint64_t terminate_after = 0;
  /// Whether `rank` keeps `documents_examined`.
  bool is_profiled = false;
};

/// Some matches in one segment, ascending, and none of them hidden.
struct match_batch {
  /// The segment's place in the view.
  std::size_t segment;
  /// Numbered within the segment.
  std::span<const doc_id> docs;
  /// Null unless asked for.
  const float* scores;
};

struct match_options {
  bool scored = false;
  bool post_filtered = false;
};

/// One query on one view. Making it reads nothing. The first call that needs them expands the query
/// and looks each term up, and later calls reuse that; any may throw a 400 if there are too many.
/// Borrows the view and the query's mapping. Use from one thread at a time.
class searcher {
public:
  searcher(const view& documents, query wanted, search_limits limits = {});
  searcher(searcher&& other) noexcept;
  ~searcher();

  /// For another query on the same view, with the statistics that this one has now.
  [[nodiscard]] searcher related(query wanted) const;

  /// About how many microseconds the next call may spend walking dictionaries.
  [[nodiscard]] std::uint64_t preparation_cost() const;
  /// False only if nothing can match, judging by dictionaries and by the bounds of columns.
  /// Like `estimated_cost`, it leaves long walks through dictionaries for later.
  [[nodiscard]] bool can_match() const;
  /// About how many microseconds `rank` may take.
  [[nodiscard]] std::uint64_t estimated_cost(const ranking& order) const;

  /// `others`, which are of this view too, with its statistics for the terms that are scored.
  [[nodiscard]] statistics local_statistics(statistics others = {}) const;
  /// Scores by `global` wherever it has the field and the term.
  void use_statistics(statistics global);

  /// Asks `should_stop` now and then, and returns what it has so far once that says true.
  [[nodiscard]] ranked_hits rank(const ranking& order, absl::FunctionRef<bool()> should_stop) const;
  [[nodiscard]] ranked_hits rank(const ranking& order) const {
    return rank(order, [] { return false; });
  }
  /// After `rank`: whether `terminate_after` left a match out.
  [[nodiscard]] bool terminated_early() const noexcept;
  /// After `rank`: how many matches were scored or sorted, or counted if no hits were wanted.
  [[nodiscard]] std::uint64_t documents_examined() const noexcept;

  /// Visits in order the matches within `min_score` and `terminate_after`. False if told to stop.
  bool for_each_match(match_options options, absl::FunctionRef<void(const match_batch&)> visit,
                      absl::FunctionRef<bool()> should_stop) const;

  // The rest are about the query alone, without the limits. They take the view's numbers, and
  // treat deleted and nested documents like any others.

  /// Nothing if it does not match.
  [[nodiscard]] std::optional<float> score_of(doc_id doc) const;
  /// The same for each of `docs`, which may come in any order, a batch at a time.
  [[nodiscard]] std::vector<std::optional<float>> scores_of(std::span<const doc_id> docs) const;
  [[nodiscard]] explanation explain(doc_id doc) const;
  /// Null if nothing in that segment can match. Valid until `use_statistics`.
  [[nodiscard]] matcher* matcher_for(std::size_t segment) const;
  /// The query as it is run: expanded and rewritten.
  [[nodiscard]] const query& expanded() const;

private:
  class plan;
  std::unique_ptr<plan> plan_;
};

/// The value that the best document of the view could have for `key`, which sorts by a field.
/// Nothing if that is unknown.
[[nodiscard]] std::optional<sort_value> best_possible(const view& documents, const sort_key& key);

}  // namespace troupe
