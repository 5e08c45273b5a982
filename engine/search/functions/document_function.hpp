#pragma once

#include <memory>

#include "engine/index/format/field_reader.hpp"
#include "engine/query/functions/score_functions.hpp"
#include "engine/search/explanation.hpp"
#include "engine/search/planner.hpp"

namespace troupe {

/// A score function on one segment. Its values are never negative. Where it fails, as for want of
/// a value, it gives NaN: the document may be hidden or filtered out later, so it cannot throw.
class document_function {
public:
  document_function(const document_function&) = delete;
  document_function& operator=(const document_function&) = delete;
  virtual ~document_function() = default;

  /// The field whose values decide it. Null if there is none, or the segment lacks it.
  [[nodiscard]] const field_reader* field() const noexcept { return field_; }

  virtual void evaluate(doc_batch docs, double* out) = 0;
  /// The most that it gives a document whose values lie within `bounds`, or that has none if they
  /// are empty. NaN if it may fail.
  [[nodiscard]] virtual double best(const value_bounds& bounds) const noexcept = 0;
  /// Throws the 400 that says why, if it fails.
  [[nodiscard]] virtual explanation explain(doc_id doc) = 0;

protected:
  explicit document_function(const field_reader* field) noexcept : field_(field) {}

private:
  const field_reader* field_;
};

// Each borrows the definition.
[[nodiscard]] std::unique_ptr<document_function> make_function(
    segment_planner& in, const function_definition& definition);
/// For documents that have a value. Explains itself as Lucene's whole query does, less the weight.
[[nodiscard]] std::unique_ptr<document_function> make_function(const field_reader& field,
                                                               const distance_origin& definition);

}  // namespace troupe
