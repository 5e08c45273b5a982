#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/search/planner.hpp"
#include "engine/search/similarity.hpp"

namespace troupe {

/// Terms that are scored as one, in one segment: synonyms, or a term in several fields that count
/// as one field. Their weighted frequencies add up, and so do their fields' lengths. Borrows the
/// node and the segment.
class term_pool {
public:
  struct member {
    const field_mapping* field;
    std::string_view term;
    /// At least 1.
    float weight;
  };

  term_pool(segment_planner& in, const synonym_query& node);
  term_pool(segment_planner& in, const combined_query& node);

  [[nodiscard]] const std::vector<member>& members() const noexcept { return members_; }
  [[nodiscard]] const similarity& model() const noexcept { return model_; }
  /// That of the commonest member.
  [[nodiscard]] std::uint64_t doc_frequency() const noexcept { return doc_frequency_; }
  /// Never below the norm of any one field.
  [[nodiscard]] std::uint8_t norm(doc_id doc) const noexcept;

private:
  struct weighted_norms {
    norm_reader norms;
    float weight;
  };

  term_pool(segment_planner& in, std::vector<member> members);

  std::vector<member> members_;
  similarity model_;
  std::uint64_t doc_frequency_ = 0;
  std::vector<weighted_norms> lengths_;
};

}  // namespace troupe
