#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "engine/search/matcher.hpp"
#include "engine/search/score_window.hpp"
#include "engine/search/set_matchers.hpp"

namespace troupe {

struct bool_clauses {
  /// A filter is a required clause whose score is zero.
  std::vector<matcher*> required;
  std::vector<matcher*> optional;
  std::vector<matcher*> excluded;
  /// At least one if nothing is required.
  std::uint32_t optional_needed = 0;
};

/// Scores a boolean query, passing over what cannot reach the threshold.
///
/// One clause leads, a block at a time. The others are probed for the documents that could still
/// make it, given the best that the remaining clauses score nearby (block-max MaxScore). To rank,
/// each optional clause leads a pass of its own, strongest first and leaving out the documents of
/// earlier passes. The best hits tend to come in the first, so later passes are short or skipped.
class bool_matcher final : public forwarding_matcher {
public:
  /// `matches` finds the same documents without scoring them. Borrows all matchers.
  bool_matcher(matcher& matches, bool_clauses clauses);

  std::size_t score(doc_batch docs, batch_place* places, float* scores) override;
  std::size_t next_scored(doc_range& range, float least, doc_id* docs, float* scores) override;
  [[nodiscard]] float best_score_in(doc_range range) override;
  void rank(doc_range range, hit_sink& sink, pacer& pace) override;

private:
  class tally;

  /// The documents that clause `lead` matches and that the first `excluded` optional ones do not.
  struct pass {
    std::size_t lead;
    std::size_t excluded;
  };

  std::size_t next_in_pass(pass current, doc_range& range, float least, doc_id* docs,
                           float* scores);
  std::size_t next_in_window(doc_range& range, float least, doc_id* docs, float* scores);
  void run_pass(pass current, doc_range range, hit_sink& sink, pacer& pace);
  /// Makes `steps_` the required clauses and the optional ones from `first_optional`, less `lead`.
  void plan_steps(std::size_t first_optional, std::size_t lead);
  /// Adds the steps' scores, which `to_come` bounds, and drops what cannot sum to `enough`.
  void run_steps(tally& found, double enough, double to_come);
  std::size_t finish(tally& found, float least, std::size_t excluded_optional, doc_id* docs,
                     float* scores);
  /// A document that matches enough optional clauses matches one of the first so many.
  [[nodiscard]] std::size_t possible_leads() const noexcept;
  [[nodiscard]] bool leads_by_window() const noexcept;

  /// The required clauses, rarest first; then the optional ones, strongest first.
  std::vector<matcher*> clauses_;
  std::size_t required_count_;
  std::vector<matcher*> excluded_;
  std::uint32_t optional_needed_;
  /// For each optional clause, the best that it and those after it can add. Ends with zero.
  std::vector<double> optional_bounds_;
  double required_bound_ = 0;

  struct step {
    matcher* source;
    /// Whether the query lets a document do without it.
    bool optional;
    /// Whether a document can do without it and still reach the threshold.
    bool dispensable;
    /// The best score in the range at hand.
    float bound;
  };
  std::vector<step> steps_;
  std::unique_ptr<score_window> window_;
};

}  // namespace troupe
