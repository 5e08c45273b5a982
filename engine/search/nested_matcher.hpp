#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "engine/search/matcher.hpp"
#include "engine/search/nested_blocks.hpp"
#include "engine/search/ranking.hpp"

namespace troupe {

/// The nested documents at one path, and those around them at another, in one segment.
struct nested_join {
  /// `path` lies below `parent_path`. Nothing if the segment has no document at one of them.
  [[nodiscard]] static std::optional<nested_join> between(const segment& data,
                                                          std::string_view parent_path,
                                                          std::string_view path);

  /// Holds the children of `parents`, among other documents.
  [[nodiscard]] doc_range reach_of(doc_range parents) const noexcept {
    return parents.empty() ? doc_range{}
                           : doc_range{blocks.first_held(parents.from, parent_level), parents.to};
  }

  /// The children of `parent` that `source` matches, in order, by the segment's numbers.
  [[nodiscard]] std::vector<ranked_hit> matches_in(doc_id parent, matcher& source) const;

  nested_blocks blocks;
  nested_level parent_level;
  nested_level child_level;
};

}  // namespace troupe
