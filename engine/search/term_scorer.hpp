#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/index/format/field_reader.hpp"
#include "engine/index/format/norms.hpp"
#include "engine/search/postings_cursor.hpp"
#include "engine/search/similarity.hpp"

namespace troupe {

/// Scores one term or phrase in one segment, and bounds its scores by the levels in the postings.
/// Borrows `model` and the segment.
class term_scorer {
public:
  /// `curve` is the model's, or else linear, which makes the scores a multiple of the impacts.
  term_scorer(const similarity& model, score_curve curve, const field_reader& reader);

  /// Gives each match its frequency for a score. Its bounds mean nothing.
  [[nodiscard]] static term_scorer of_frequencies(const field_reader& reader);

  [[nodiscard]] score_curve curve() const noexcept { return curve_; }

  /// Writes the scores of `count` matches. The two functions take a match's index.
  template <class DocAt, class FrequencyAt>
  void score(std::size_t count, DocAt doc_at, FrequencyAt frequency_at, float* scores) const {
    if (curve_.is == score_curve::shape::root) [[unlikely]] {
      for (std::size_t i = 0; i < count; ++i)
        scores[i] =
            classic_score(curve_.weight, static_cast<float>(frequency_at(i)), norms_[doc_at(i)]);
      return;
    }
    for (std::size_t i = 0; i < count; ++i)
      scores[i] = static_cast<float>(frequency_at(i)) * factors_[norms_[doc_at(i)]];
    curve_.apply(count, scores);
  }

  /// No posting of the list scores higher.
  [[nodiscard]] float best_score(const postings& list) const noexcept;
  /// The same for the part of it in `range`. Never above `ceiling`, which bounds the whole.
  [[nodiscard]] float best_score_in(postings_cursor& cursor, doc_range range,
                                    float ceiling) const noexcept;

  /// The part of `range` in the first block in which a posting may score `least`.
  [[nodiscard]] doc_range promising(postings_cursor& cursor, doc_range range, float least) noexcept;

  /// Writes the postings of the first promising block that may score `least`, and removes that
  /// part of `range`. `ranks` may be null.
  std::size_t next_strong(postings_cursor& cursor, doc_range& range, float least, doc_id* docs,
                          float* impacts, std::uint32_t* ranks) noexcept;

private:
  term_scorer(const norm_factors& factors, bool stretches_by_block, score_curve curve,
              const field_reader& reader);

  void aim_for(float least) noexcept;
  [[nodiscard]] float stretch_at(std::uint8_t norm) const noexcept;
  [[nodiscard]] float best_impact(postings_header block) const noexcept;

  const norm_factors& factors_;
  score_curve curve_;
  norm_reader norms_;
  float reference_length_;
  /// Classic TF/IDF favours short fields far more than the levels do, so one stretch for the
  /// shortest field of the segment would bound little. Each block gets that of its own shortest.
  bool stretches_by_block_;
  /// The most by which an impact here can exceed the one that the levels were computed from.
  float stretch_;

  /// What a posting needs to score `least_`. They err on the low side.
  float least_ = 0;
  float least_impact_ = 0;
  unsigned least_level_ = 0;
};

}  // namespace troupe
