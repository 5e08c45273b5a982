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
//            guide
//   block := (offset of its first list) entry{16}
//   entry := (bytes shared with the term before) (size of the rest) rest list
//   list  := 0 (the only document, in four bytes) | (2 * documents + has a bitmap) size
//   guide := 0 | 1 (each term's mark for an `ending_filter`) | 2 (a `peak_tree` of their weights)
namespace troupe {

class peak_tree;

inline constexpr std::uint32_t terms_per_block = 16;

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

  /// For passing over the terms that begin as the current one does, up to its byte `most_shared`
  /// and including it: moves to the block's next term that does not. If there is none, returns
  /// false, and `next` then begins the next block.
  bool next_in_block(std::size_t most_shared);
  /// Moves to the first term of the last block that begins no higher than `target`, but at least to
  /// the next block. Takes time by how far it moves.
  bool next_block_toward(std::string_view target);

  /// Each term's mark for an `ending_filter`. Empty if the dictionary has none.
  [[nodiscard]] std::span<const std::uint16_t> endings() const;
  /// Needs terms that all have a weight.
  [[nodiscard]] peak_tree peaks() const;

  /// How many first bytes the term is known to share with the one that the cursor was on before.
  [[nodiscard]] std::size_t shared() const noexcept { return shared_; }
  [[nodiscard]] std::string_view term() const noexcept { return {term_.data(), term_size_}; }
  [[nodiscard]] std::uint32_t ordinal() const noexcept { return next_ordinal_ - 1; }
  [[nodiscard]] const postings_place& list() const noexcept { return list_; }

private:
  [[nodiscard]] const char* block_bytes(std::size_t block) const;
  [[nodiscard]] std::string_view first_term(std::size_t block) const;
  /// The last block from `from` up to `end` that begins no higher than `target`, or else `from`.
  [[nodiscard]] std::size_t block_for(std::string_view target, std::size_t from,
                                      std::size_t end) const;
  [[nodiscard]] std::uint64_t guide_offset() const noexcept;
  void take_term(std::string_view rest);
  void read_list() noexcept;

  section_reader section_;
  terms_place place_;
  std::span<const std::uint64_t> keys_;
  std::span<const std::uint64_t> offsets_;

  std::uint32_t next_ordinal_ = 0;
  /// The current block's place in memory and in the section.
  const char* block_ = nullptr;
  std::uint64_t block_offset_ = 0;
  const char* at_ = nullptr;
  std::uint64_t next_list_offset_ = 0;
  std::string term_;
  std::size_t term_size_ = 0;
  std::size_t shared_ = 0;
  postings_place list_;
};

/// Gathers a dictionary in memory while the lists are written, and appends it after them.
class term_dictionary_writer {
public:
  term_dictionary_writer() = default;
  /// Marks for endings take two bytes a term, and serve only patterns.
  explicit term_dictionary_writer(bool marks_endings) noexcept : marks_endings_(marks_endings) {}

  /// Terms come in ascending order, and their lists lie one after another from `lists_end`.
  void add(std::string_view term, const postings_place& list);
  void add_lone(std::string_view term, doc_id doc, std::uint64_t lists_end);

  [[nodiscard]] std::uint32_t term_count() const noexcept { return term_count_; }
  void finish(section_writer& out, schema::SegmentTerms::Builder place);

private:
  void add_term(std::string_view term, std::uint64_t list_offset);
  void add_to_guide(std::string_view term);
  void write_guide(section_writer& out);

  bool marks_endings_ = true;
  std::string blocks_;
  std::vector<std::uint64_t> keys_;
  std::vector<std::uint64_t> offsets_;
  std::vector<std::uint16_t> endings_;
  /// Until a term without a weight comes.
  bool all_weighted_ = true;
  std::vector<std::uint32_t> peaks_;
  std::string previous_;
  std::uint32_t term_count_ = 0;
};

}  // namespace troupe
