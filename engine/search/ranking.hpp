#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/index/doc_bitset.hpp"

namespace troupe {

struct field_mapping;
struct sort_derivation;

/// A score, a number's key or a document's number, or a term. `std::monostate` is no value.
using sort_value = std::variant<std::monostate, float, std::int64_t, std::string>;

struct sort_key {
  enum class source : std::uint8_t { score, doc, field };

  source by = source::score;
  bool descending = true;
  /// Needs a column.
  const field_mapping* field = nullptr;
  /// Whether the greatest of a document's values stands for it, or else the least.
  bool use_greatest = true;
  /// Stands for a document without a value: a key for a column of numbers; for ordinals a term, or
  /// nothing, and then `missing_first` places the document.
  sort_value missing;
  bool missing_first = false;
  /// Whether each segment's documents lie in the order of this key and those before it.
  bool in_index_order = false;
  /// Set if the value is computed, and not just picked from the document's own. Then that says
  /// what type the keys have, and `use_greatest` plays no part.
  std::shared_ptr<const sort_derivation> derived{};
};

/// Which hits a search wants, and in what order. Ties go to the lower document number.
struct ranking {
  static constexpr std::uint64_t count_all = std::numeric_limits<std::uint64_t>::max();

  std::uint32_t size = 10;
  /// Empty sorts by descending score.
  std::vector<sort_key> sort;
  /// If not empty, one value per key: only hits that sort strictly after it are wanted.
  std::vector<sort_value> after;
  /// Only hits that score at least this are wanted, though all are counted. For a sort by score.
  std::optional<float> score_floor;
  /// Keeps only the best hit for each value of this field, which needs a column. Documents without
  /// a value form one group. With `after`, a group whose best hit is not wanted is left out.
  const field_mapping* collapse = nullptr;
  /// Whether to score the hits of a sort that does not need scores.
  bool track_scores = false;
  /// Counting may stop once it has passed this many matches.
  std::uint64_t count_up_to = 10'000;

  /// Whether a group's hits can lie on both sides of `after`.
  [[nodiscard]] bool pages_through_groups() const noexcept {
    return collapse != nullptr && !after.empty() && (sort.size() != 1 || sort[0].field != collapse);
  }
};

struct ranked_hit {
  /// The number in the view.
  doc_id doc;
  /// NaN if not scored.
  float score;
};

struct ranked_hits {
  /// Best first.
  std::vector<ranked_hit> hits;
  /// For each hit in turn, one value per sort key.
  std::vector<sort_value> sort_values;
  /// For each hit, its value of the collapse field.
  std::vector<sort_value> groups;
  /// The best score of any match, if the sort begins with the descending score or `track_scores` is
  /// set. Else NaN.
  float max_score = std::numeric_limits<float>::quiet_NaN();
  /// Exact if at most `count_up_to`; otherwise a lower bound.
  std::uint64_t total = 0;
  /// Whether the search was told to stop, so that hits may be missing.
  bool stopped = false;
};

}  // namespace troupe
