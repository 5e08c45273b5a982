#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/index/doc_bitset.hpp"
#include "engine/index/format/column.hpp"

namespace troupe {

class field_reader;
class segment;

/// Stands for a nested path, or for the root, within one segment.
using nested_level = std::int64_t;
inline constexpr nested_level root_level = -1;

/// Says which documents of a segment hold which. Each follows all that are nested in it. Cheap to
/// make; borrows the segment.
class nested_blocks {
public:
  explicit nested_blocks(const segment& data);

  /// The empty path is the root. Nothing if no document is at `path`.
  [[nodiscard]] std::optional<nested_level> level_of(std::string_view path) const;

  [[nodiscard]] nested_level level_at(doc_id doc) const noexcept {
    if (nested_ == nullptr || !test_bit(nested_, doc))
      return root_level;
    return levels_ ? (*levels_)[doc][0] : 0;
  }

  /// The first document from `doc` on that is at `level` or is a root.
  [[nodiscard]] doc_id holder_of(doc_id doc, nested_level level) const noexcept {
    if (level == root_level && nested_ != nullptr)
      return root_of(doc);
    while (!closes(doc, level))
      ++doc;
    return doc;
  }

  /// Where the documents that `holder_of(doc, level)` may hold begin.
  [[nodiscard]] doc_id first_held(doc_id doc, nested_level level) const noexcept {
    while (doc > 0 && !closes(doc - 1, level))
      --doc;
    return doc;
  }

private:
  [[nodiscard]] bool closes(doc_id doc, nested_level level) const noexcept {
    if (nested_ == nullptr || !test_bit(nested_, doc))
      return true;
    return level != root_level && level_at(doc) == level;
  }

  [[nodiscard]] doc_id root_of(doc_id doc) const noexcept {
    std::size_t word = doc / 64;
    std::uint64_t roots = ~nested_[word] & ~low_bits(doc % 64);
    while (roots == 0)
      roots = ~nested_[++word];
    return static_cast<doc_id>(word * 64) + static_cast<doc_id>(std::countr_zero(roots));
  }

  /// A bit for each nested document, or null if there are none.
  const std::uint64_t* nested_;
  const field_reader* paths_;
  /// Nothing if all nested documents are at one path.
  std::optional<column> levels_;
};

}  // namespace troupe
