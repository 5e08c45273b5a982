#pragma once

#include <cstdint>

#include "engine/index/format/field_reader.hpp"
#include "engine/index/format/norms.hpp"
#include "engine/search/postings_cursor.hpp"

namespace troupe {

/// BM25 for one field under one set of statistics, with Elasticsearch's bits.
class bm25_field {
public:
  bm25_field(bm25_parameters parameters, std::uint64_t doc_count,
             std::uint64_t token_count) noexcept;

  [[nodiscard]] float idf(std::uint64_t doc_frequency) const noexcept;
  /// The score that a term or phrase approaches as its frequency grows.
  [[nodiscard]] float weight(float boost, float idf) const noexcept {
    return boost * (1 + k1_) * idf;
  }
  [[nodiscard]] const norm_factors& factors() const noexcept { return factors_; }

private:
  float k1_;
  std::uint64_t doc_count_;
  norm_factors factors_;
};

/// Scores one term or phrase in one segment, and bounds its scores by the levels in the postings.
/// Borrows `field` and the segment.
class bm25_scorer {
public:
  bm25_scorer(const bm25_field& field, float weight, const field_reader& reader);

  [[nodiscard]] float weight() const noexcept { return weight_; }
  [[nodiscard]] float impact(doc_id doc, std::uint32_t frequency) const noexcept {
    return static_cast<float>(frequency) * factors_[norms_[doc]];
  }
  [[nodiscard]] float score_of(float impact) const noexcept {
    return weight_ - weight_ / (1 + impact);
  }

  /// No posting of the list, or of the part of it in `range`, scores higher.
  [[nodiscard]] float best_score(const postings& list) const noexcept;
  [[nodiscard]] float best_score_in(postings_cursor& cursor, doc_range range) const noexcept;

  /// The part of `range` in the first block in which a posting may score `least`.
  [[nodiscard]] doc_range promising(postings_cursor& cursor, doc_range range, float least) noexcept;

  /// Writes the postings of the first promising block that may score `least`, and removes that
  /// part of `range`. `ranks` may be null.
  std::size_t next_strong(postings_cursor& cursor, doc_range& range, float least, doc_id* docs,
                          float* impacts, std::uint32_t* ranks) noexcept;

private:
  void aim_for(float least) noexcept;
  [[nodiscard]] float best_impact(postings_header block) const noexcept;

  const norm_factors& factors_;
  float weight_;
  norm_reader norms_;
  /// The most by which an impact here can exceed the one that the levels were computed from.
  float stretch_;

  /// What a posting needs to score `least_`. They err on the low side.
  float least_ = 0;
  float least_impact_ = 0;
  unsigned least_level_ = 0;
};

}  // namespace troupe
