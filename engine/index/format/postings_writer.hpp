#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/index/format/postings.hpp"

namespace troupe {

/// Writes one list after another, in the layout of `postings.hpp`.
class postings_writer {
public:
  /// `norms` is empty, or has a byte for each document and must outlive this.
  postings_writer(section_writer& out, postings_detail detail, doc_id segment_docs,
                  std::span<const std::uint8_t> norms = {}, float reference_length = 1);

  /// `expected_docs` decides whether the list gets a bitmap; it need not be exact.
  void begin(std::size_t expected_docs);

  /// Documents come in ascending order. Returns room for the positions, if they are kept.
  std::uint32_t* add(doc_id doc, std::uint32_t frequency = 1) {
    if (pending_ == block_size)
      write_block();
    docs_[pending_] = doc;
    frequencies_[pending_++] = frequency;
    const std::size_t first = position_count_;
    position_count_ += frequency;
    if (detail_ != postings_detail::positions)
      return nullptr;
    if (position_count_ > positions_.size())
      positions_.resize(2 * position_count_);
    return positions_.data() + first;
  }

  /// The list's only document, if it has just one and nothing else need be known of it.
  [[nodiscard]] const doc_id* lone_document() const noexcept;
  /// Drops the lone document, which the caller keeps elsewhere.
  void discard() noexcept;
  /// Writes nothing, and returns no documents, if none were added.
  postings_place finish();

private:
  void write_block();
  void write_bitmap();
  void bound_scores(postings_header& header) const noexcept;

  section_writer& out_;
  postings_detail detail_;
  doc_id segment_docs_;
  std::span<const std::uint8_t> norms_;
  norm_factors factors_;

  postings_place place_;
  std::vector<doc_id> last_docs_;
  std::vector<postings_header> headers_;
  std::vector<std::uint64_t> bitmap_;

  std::size_t pending_ = 0;
  std::size_t position_count_ = 0;
  std::array<doc_id, block_size> docs_{};
  std::array<std::uint32_t, block_size> frequencies_{};
  std::vector<std::uint32_t> positions_;
  std::vector<char> packed_;
};

}  // namespace troupe
