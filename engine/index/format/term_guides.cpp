#include "engine/index/format/term_guides.hpp"

#include <algorithm>

namespace troupe {
namespace {

constexpr unsigned bits_per_hash = 4;
constexpr std::size_t marks_per_step = 32;

std::size_t parents_of(std::size_t children) noexcept {
  return (children + peak_tree::fan_out - 1) / peak_tree::fan_out;
}

}  // namespace

std::uint16_t ending_filter::mark_of(std::string_view term) noexcept {
  std::uint64_t hash = 0;
  std::uint64_t mark = 0;
  for (std::size_t size = 1; size <= std::min(longest, term.size()); ++size) {
    const unsigned folded = static_cast<std::uint8_t>(term[term.size() - size]) | 0x20U;
    hash = (hash ^ hash >> 32 ^ folded) * 0x9E37'79B9'7F4A'7C15;
    if (size >= shortest)
      mark |= hash >> (64 - bits_per_hash) << (bits_per_hash * (size - shortest));
  }
  return static_cast<std::uint16_t>(mark);
}

ending_filter::ending_filter(std::string_view ending) noexcept
    : mask_(static_cast<std::uint16_t>(
          (1U << (bits_per_hash * (std::min(longest, ending.size()) - shortest + 1))) - 1)),
      wanted_(mark_of(ending)) {}

std::size_t ending_filter::find(std::span<const std::uint16_t> marks,
                                std::size_t from) const noexcept {
  const std::uint16_t mask = mask_;
  const std::uint16_t wanted = wanted_;
  for (; from + marks_per_step <= marks.size(); from += marks_per_step) {
    // With a fixed length and no branch, this loop becomes a few vector instructions.
    const std::uint16_t* step = marks.data() + from;
    std::uint16_t any = 0;
    for (std::size_t i = 0; i < marks_per_step; ++i)
      any |= static_cast<std::uint16_t>(step[i] & mask) == wanted ? 0xFFFF : 0;
    if (any != 0)
      break;
  }
  while (from < marks.size() && (marks[from] & mask) != wanted)
    ++from;
  return from;
}

std::size_t peak_tree::size_for(std::size_t blocks) noexcept {
  return blocks <= 1 ? blocks : blocks + size_for(parents_of(blocks));
}

void peak_tree::complete(std::vector<std::uint32_t>& peaks) {
  for (std::size_t first = 0, end = peaks.size(); end - first > 1; first = end, end = peaks.size())
    for (std::size_t child = first; child < end; child += fan_out)
      peaks.push_back(
          std::ranges::max(std::span{peaks}.subspan(child, std::min(fan_out, end - child))));
}

std::span<const std::uint32_t> peak_tree::level(std::size_t height) const noexcept {
  std::size_t first = 0;
  std::size_t size = blocks_;
  for (; height > 0; --height) {
    first += size;
    size = parents_of(size);
  }
  return peaks_.subspan(first, size);
}

}  // namespace troupe
