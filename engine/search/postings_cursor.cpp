#include "engine/search/postings_cursor.hpp"

#include <algorithm>

namespace troupe {

void postings_cursor::unpack(std::size_t block) noexcept {
  if (block == unpacked_)
    return;
  list_.read_docs(block, docs_.data());
  std::fill(docs_.begin() + list_.docs_in(block), docs_.begin() + block_size, no_doc);
  unpacked_ = block;
}

postings_cursor::slice postings_cursor::next(doc_range& range) noexcept {
  const std::size_t block = seek(range.from);
  if (block == list_.block_count()) {
    range.from = range.to;
    return {0, 0, 0};
  }
  unpack(block);
  const doc_id end = list_.last_doc(block) + 1;
  std::array<std::uint32_t, 2> places{0, static_cast<std::uint32_t>(list_.docs_in(block))};
  if (range.from > docs_[0] || range.to < end) {
    const std::array bounds{range.from, range.to};
    kernels::locate(docs_.data(), {bounds.data(), range.to < end ? 2U : 1U}, places.data());
  }
  range.from = std::min(end, range.to);
  return {block, places[0], places[1] - places[0]};
}

std::size_t postings_cursor::probe(doc_batch docs, batch_place* places,
                                   std::uint32_t* ranks) noexcept {
  if (const std::uint64_t* bitmap = list_.bitmap())
    return select_by_bit(docs, bitmap, true, places);

  // First finds all the blocks, so that their memory arrives side by side.
  struct visit {
    std::uint32_t block;
    std::uint32_t docs_end;
  };
  std::array<visit, block_size> visits;
  std::size_t visit_count = 0;
  for (std::uint32_t i = 0; i < docs.size();) {
    const std::size_t block = seek(docs[i]);
    if (block == list_.block_count())
      break;
    list_.prefetch_docs(block);
    const doc_id last = list_.last_doc(block);
    if (docs.back() <= last)
      i = static_cast<std::uint32_t>(docs.size());
    else
      while (docs[++i] <= last) {
      }
    visits[visit_count++] = {static_cast<std::uint32_t>(block), i};
  }

  std::array<std::uint32_t, block_size> located;
  std::size_t count = 0;
  std::size_t i = 0;
  for (const visit& each : std::span{visits.data(), visit_count}) {
    unpack(each.block);
    kernels::locate(docs_.data(), docs.subspan(i, each.docs_end - i), located.data() + i);
    for (; i < each.docs_end; ++i) {
      places[count] = static_cast<batch_place>(i);
      ranks[count] = static_cast<std::uint32_t>(each.block * block_size) + located[i];
      count += docs_[located[i]] == docs[i] ? 1 : 0;
    }
  }
  return count;
}

}  // namespace troupe
