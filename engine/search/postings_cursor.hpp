#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/index/format/postings.hpp"
#include "engine/search/matcher.hpp"

namespace troupe {

/// Finds documents in one list. It remembers its place and the last block that it unpacked.
class postings_cursor {
public:
  /// Some of a block's postings.
  struct slice {
    std::size_t block;
    std::size_t first;
    std::size_t size;
  };

  explicit postings_cursor(const postings& list) noexcept : list_(list) {}

  [[nodiscard]] const postings& list() const noexcept { return list_; }

  /// The first block that ends at `doc` or later, or `block_count()`.
  std::size_t seek(doc_id doc) noexcept {
    const bool behind = block_ > 0 && list_.last_doc(block_ - 1) >= doc;
    return block_ = list_.find_block(doc, behind ? 0 : block_);
  }

  /// The documents that can be in `block`.
  [[nodiscard]] doc_range reach(std::size_t block) const noexcept {
    return {block == 0 ? 0 : list_.last_doc(block - 1) + 1, list_.last_doc(block) + 1};
  }

  /// The postings of the first block that lie in `range`, whose part up to the block's end is
  /// removed. `docs` gives their documents.
  slice next(doc_range& range) noexcept;
  [[nodiscard]] doc_batch docs(const slice& part) const noexcept {
    return {docs_.data() + part.first, part.size};
  }

  /// Writes the places of those of `docs` that are in the list, and their ranks unless the list has
  /// a bitmap, which can tell them later.
  std::size_t probe(doc_batch docs, batch_place* places, std::uint32_t* ranks) noexcept;

private:
  static constexpr std::size_t no_block = ~std::size_t{0};

  void unpack(std::size_t block) noexcept;

  postings list_;
  std::size_t block_ = 0;
  std::size_t unpacked_ = no_block;
  block_array<doc_id> docs_;
};

}  // namespace troupe
