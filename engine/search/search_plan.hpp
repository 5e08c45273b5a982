#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/search/planner.hpp"
#include "engine/search/searcher.hpp"

namespace troupe {

/// What a `searcher` works out, each part when it is first needed. A list of matchers has one for
/// each segment, which is null if nothing there can match.
class searcher::plan {
public:
  using matchers = std::span<matcher* const>;

  plan(const view& documents, query wanted, search_limits limits);

  [[nodiscard]] const view& documents() const noexcept { return documents_; }
  [[nodiscard]] const search_limits& limits() const noexcept { return limits_; }
  [[nodiscard]] term_lookup& terms() noexcept { return terms_; }
  [[nodiscard]] const std::shared_ptr<const statistics>& global() const noexcept { return global_; }
  /// Ends all matchers.
  void adopt(std::shared_ptr<const statistics> global);

  /// In microseconds. Zero once there are matchers.
  [[nodiscard]] std::uint64_t preparation_cost() const;
  [[nodiscard]] const query& expanded();

  [[nodiscard]] matchers of_query();
  /// Of the query with the post filter, if there is one.
  [[nodiscard]] matchers of_filtered();
  /// `all` within `min_score` and `terminate_after`. `storage` and `pool` hold what must be made.
  [[nodiscard]] matchers limited(matchers all, std::vector<matcher*>& storage, matcher_pool& pool,
                                 pacer& pace);
  /// After `limited`: whether `terminate_after` left a match out.
  [[nodiscard]] bool is_cut() const noexcept { return cut_ && *cut_ < documents_.doc_count(); }

  std::uint64_t examined = 0;

private:
  void prepare(query& wanted);
  [[nodiscard]] matchers planned(const query& wanted, std::vector<matcher*>& made);
  [[nodiscard]] matcher* above_floor(matcher* source, matcher_pool& pool) const;
  /// The first hit past `terminate_after`, or the end of the view.
  [[nodiscard]] doc_id find_cut(pacer& pace);

  const view& documents_;
  query wanted_;
  search_limits limits_;
  bool is_expanded_ = false;
  std::optional<query> filtered_;
  std::shared_ptr<const statistics> global_;
  term_lookup terms_;
  matcher_pool pool_;
  std::vector<matcher*> of_query_;
  std::vector<matcher*> of_filtered_;
  std::optional<doc_id> cut_;
};

}  // namespace troupe
