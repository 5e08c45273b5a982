#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "engine/index/format/norms.hpp"
#include "engine/mapping/field_mapping.hpp"

namespace troupe {

/// Far more than the rounding of the few operations between an impact and its level or its score.
inline constexpr float rounding_margin = 1e-5F;

/// Bounds are taken from each other, so none may be infinite.
[[nodiscard]] inline float finite_bound(float bound) noexcept {
  return std::min(bound, std::numeric_limits<float>::max());
}

/// How a score grows with an impact, which is a frequency times a factor for the field's length.
struct score_curve {
  enum class shape : std::uint8_t { saturating, root, linear };

  /// No document with this impact scores higher. Exact unless the curve is a root.
  [[nodiscard]] float at(float impact) const noexcept {
    if (is == shape::saturating) [[likely]]
      return weight - weight / (1 + impact);
    constexpr float greatest_frequency = 0x1p40F;
    return is == shape::linear
               ? weight * impact
               : weight * std::sqrt(std::min(impact, greatest_frequency)) * (1 + rounding_margin);
  }

  /// Replaces each impact in a `block_array` with what `at` gives.
  void apply(std::size_t count, float* impacts) const noexcept;

  /// No document with a lower impact scores `least`. Infinite if none at all does.
  [[nodiscard]] float impact_for(float least) const noexcept;

  shape is;
  float weight;
};

/// What classic TF/IDF multiplies by for a field's length.
[[nodiscard]] float classic_field_norm(std::uint8_t norm) noexcept;

[[nodiscard]] inline float classic_score(float weight, float frequency,
                                         std::uint8_t norm) noexcept {
  return std::sqrt(frequency) * weight * classic_field_norm(norm);
}

/// One field's way to score under one set of statistics. BM25 has Elasticsearch's bits, and classic
/// TF/IDF has Lucene's. The boolean similarity is a BM25 that saturates at once, without an idf.
class similarity {
public:
  similarity(const similarity_options& options, std::uint64_t doc_count,
             std::uint64_t token_count) noexcept;

  [[nodiscard]] similarity_kind kind() const noexcept { return kind_; }
  [[nodiscard]] bm25_parameters parameters() const noexcept { return parameters_; }
  [[nodiscard]] std::uint64_t doc_count() const noexcept { return doc_count_; }
  [[nodiscard]] float average_length() const noexcept { return average_length_; }
  /// For each norm, the impact of one occurrence. They never rise with the norm.
  [[nodiscard]] const norm_factors& factors() const noexcept { return factors_; }

  [[nodiscard]] float idf(std::uint64_t doc_frequency) const noexcept;
  [[nodiscard]] score_curve curve(float boost, float idf) const noexcept;

  /// `curve` is one of its own.
  [[nodiscard]] float score(score_curve curve, float frequency, std::uint8_t norm) const noexcept {
    return kind_ == similarity_kind::classic ? classic_score(curve.weight, frequency, norm)
                                             : curve.at(frequency * factors_[norm]);
  }

private:
  similarity_kind kind_;
  bm25_parameters parameters_;
  std::uint64_t doc_count_;
  float average_length_;
  norm_factors factors_;
};

}  // namespace troupe
