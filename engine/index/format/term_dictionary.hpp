#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/index/format/postings.hpp"
#include "engine/index/format/section.hpp"
#include "schema/segment.capnp.h"

// A field's terms in the order of their bytes. A term's ordinal is its place in that order.
//
//   terms := block* (first eight bytes of each block's first term) (offset of each block, and end)
//   block := (offset of its first list) entry{16}
//   entry := (bytes shared with the term before) (size of the rest) rest list
//   list  := 0 (the only document, in four bytes) | (2 * documents + has a bitmap) size
namespace troupe {

struct terms_place {
  explicit terms_place(schema::SegmentTerms::Reader place) noexcept
      : blocks(place.getBlocks()), index(place.getIndex()), term_count(place.getTermCount()) {}

  std::uint64_t blocks;
  std::uint64_t index;
  std::uint32_t term_count;
};

/// Looks terms up and walks them in order. Cheap to make; borrows the segment.
class term_cursor {
public:
  /// Starts before the first term.
  term_cursor(const section_reader& section, const terms_place& place);

  [[nodiscard]] std::uint32_t term_count() const noexcept { return place_.term_count; }

  /// Each returns false if it ends past the last term, where `ordinal` is `term_count`.
  bool next();
  bool seek_ordinal(std::uint32_t ordinal);
  /// Moves to the first term that is not below `target`.
  bool seek(std::string_view target);

  /// The two halves of `seek`. The first begins to fetch what the second will read, so that
  /// look-ups in several dictionaries can wait for memory together.
  void approach(std::string_view target);
  bool scan_to(std::string_view target);
  /// Whether `target` is a term. If so, the cursor is on it.
  bool find(std::string_view target) { return seek(target) && term() == target; }

  [[nodiscard]] std::string_view term() const noexcept { return {term_.data(), term_size_}; }
  [[nodiscard]] std::uint32_t ordinal() const noexcept { return next_ordinal_ - 1; }
  [[nodiscard]] const postings_place& list() const noexcept { return list_; }

private:
  [[nodiscard]] const char* block_bytes(std::size_t block) const;
  [[nodiscard]] std::string_view first_term(std::size_t block) const;

  section_reader section_;
  terms_place place_;
  std::span<const std::uint64_t> keys_;
  std::span<const std::uint64_t> offsets_;

  std::uint32_t next_ordinal_ = 0;
  const char* block_ = nullptr;
  const char* at_ = nullptr;
  std::uint64_t next_list_offset_ = 0;
  std::string term_;
  std::size_t term_size_ = 0;
  postings_place list_;
};

/// Gathers a dictionary in memory while the lists are written, and appends it after them.
class term_dictionary_writer {
public:
  /// Terms come in ascending order, and their lists lie one after another from `lists_end`.
  void add(std::string_view term, const postings_place& list);
  void add_lone(std::string_view term, doc_id doc, std::uint64_t lists_end);

  [[nodiscard]] std::uint32_t term_count() const noexcept { return term_count_; }
  void finish(section_writer& out, schema::SegmentTerms::Builder place);

private:
  void add_term(std::string_view term, std::uint64_t list_offset);

  std::string blocks_;
  std::vector<std::uint64_t> keys_;
  std::vector<std::uint64_t> offsets_;
  std::string previous_;
  std::uint32_t term_count_ = 0;
};

}  // namespace troupe
