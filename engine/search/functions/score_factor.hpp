#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <optional>
#include <vector>

#include "engine/search/functions/document_function.hpp"

namespace troupe {

/// What a query's functions come to on one segment, and how that changes its scores. A document
/// on which one fails gets the factor NaN and an infinite score, so that it surfaces if it is a
/// hit.
class score_factor {
public:
  explicit score_factor(const factor_rules& rules) noexcept : rules_(rules) {}

  /// `filter` picks the documents that the function applies to. Null picks all.
  void add(std::unique_ptr<document_function> function, float weight, matcher* filter);

  [[nodiscard]] std::size_t function_count() const noexcept { return parts_.size(); }
  [[nodiscard]] bool reads_fields() const noexcept;
  /// The field that the functions read, if it is just one function that reads any.
  [[nodiscard]] const field_reader* only_field() const noexcept;

  /// Before `max_boost`.
  void evaluate(doc_batch docs, double* factors);
  /// Turns the query's scores into the documents'.
  void apply(doc_batch docs, float* scores);

  // Bounds of the factor. NaN means that a function may fail.
  [[nodiscard]] double best() const noexcept;
  [[nodiscard]] double best_in(doc_range range) const noexcept;
  /// For the documents whose values of `only_field` lie within the bounds.
  [[nodiscard]] double best_for(const value_bounds& bounds) const noexcept;

  /// A finite bound of the score, from bounds of the query's score and of the factor.
  [[nodiscard]] float best_score(float query_score, double factor) const noexcept;
  /// With a factor of at most `factor`, no lower score of the query can become `least`.
  [[nodiscard]] float query_score_for(float least, double factor) const noexcept;

private:
  struct part {
    std::unique_ptr<document_function> function;
    float weight;
    matcher* filter;
    std::optional<column> values;
    bool all_have_values;
    /// The function's bound in the whole segment.
    double best;
  };

  [[nodiscard]] static double best_of(const part& each, const value_bounds& bounds) noexcept;
  [[nodiscard]] double combined_bound(
      absl::FunctionRef<double(const part&)> bound_of) const noexcept;
  [[nodiscard]] double joined(double earlier, double next) const noexcept;
  [[nodiscard]] float score_of(float query_score, double factor) const noexcept;

  factor_rules rules_;
  std::vector<part> parts_;
};

}  // namespace troupe
