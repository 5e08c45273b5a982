#include "engine/index/format/postings.hpp"

#include <array>

#include "engine/index/format/kernels.hpp"

namespace troupe {
namespace {

constexpr postings_header lone_document{0, 0, 0, 0, 0, top_impact_level, omitted_norm};

/// The most words that the documents of a block can span, if they are only in the bitmap.
constexpr std::size_t crowded_block_words = crowded_block_span / 64 + 2;

}  // namespace

postings::postings(const section_reader& section, const postings_place& place,
                   postings_detail detail, doc_id segment_docs)
    : data_(section.read(place.offset, place.size == 0 ? sizeof(doc_id) : place.size).data()),
      last_docs_(data_),
      headers_(bytes_of<postings_header>({&lone_document, 1}).data()),
      doc_count_(place.doc_count) {
  if (place.size == 0)
    return;
  const char* end = data_ + place.size - sizeof level_;
  level_ = load<impact_level>(end);
  headers_ = end - block_count() * sizeof(postings_header);
  last_docs_ = headers_ - block_count() * sizeof(doc_id);
  if (place.has_bitmap) {
    const std::size_t ranks = (segment_docs + bits_per_rank - 1) / bits_per_rank;
    ranks_ =
        last_docs_ - (detail >= postings_detail::frequencies ? ranks * sizeof(std::uint32_t) : 0);
    bitmap_ = array_at<std::uint64_t>(ranks_) - words_for(segment_docs);
  }
}

std::size_t postings::search_blocks(doc_id doc, std::size_t start) const noexcept {
  // Gallops to a stretch that holds the block, then halves it without branching.
  std::size_t step = 8;
  std::size_t low = start;
  while (low + step < block_count() && last_doc(low + step) < doc) {
    low += step;
    step *= 4;
  }
  for (std::size_t size = std::min(step, block_count() - low); size > 1; size -= size / 2)
    low += last_doc(low + size / 2) < doc ? size / 2 : 0;
  return low + 1;
}

void postings::read_docs(std::size_t block, doc_id* out) const noexcept {
  const postings_header found = header(block);
  const doc_id last = last_doc(block);
  if (found.only_in_bitmap == 0) {
    const auto count = static_cast<doc_id>(docs_in(block));
    return kernels::unpack_docs({data_ + found.offset, found.doc_bits}, count, last + 1 - count,
                                out);
  }
  const doc_id from = block == 0 ? 0 : last_doc(block - 1) + 1;
  const std::size_t size = last / 64 - from / 64 + 1;
  std::array<std::uint64_t, crowded_block_words> words;
  std::copy_n(bitmap_ + from / 64, size, words.begin());
  words.front() &= ~low_bits(from % 64);
  words[size - 1] &= low_bits(last % 64 + 1);
  kernels::list_bits({words.data(), size}, from / 64 * 64, out);
}

std::uint64_t postings::total_frequency() const noexcept {
  std::uint64_t total = doc_count_;
  for (std::size_t block = 0; block < block_count(); ++block)
    total += frequency_totals(block)[docs_in(block) - 1];
  return total;
}

void postings::read_frequencies(std::size_t block, std::uint32_t* out) const noexcept {
  kernels::unpack_frequencies(frequency_totals(block), docs_in(block), out);
}

}  // namespace troupe
