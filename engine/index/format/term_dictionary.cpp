#include "engine/index/format/term_dictionary.hpp"

#include <algorithm>
#include <tuple>

namespace troupe {
namespace {

constexpr std::uint32_t terms_per_block = 16;
constexpr std::uint64_t usual_block_lines = 3;

/// How many of `keys`, which ascend, are at most `key`. Fetches both halves ahead of each step.
std::size_t count_up_to(std::span<const std::uint64_t> keys, std::uint64_t key) noexcept {
  if (keys.empty())
    return 0;
  std::size_t low = 0;
  for (std::size_t size = keys.size(); size > 1; size -= size / 2) {
    __builtin_prefetch(&keys[low + size / 4]);
    __builtin_prefetch(&keys[low + size / 2 + size / 4]);
    low += keys[low + size / 2] <= key ? size / 2 : 0;
  }
  return low + (keys[low] <= key ? 1 : 0);
}

}  // namespace

term_cursor::term_cursor(const section_reader& section, const terms_place& place)
    : section_(section), place_(place) {
  const std::size_t blocks = (place.term_count + terms_per_block - 1) / terms_per_block;
  const auto index = section.array<std::uint64_t>(place.index, 2 * blocks + 1);
  keys_ = index.first(blocks);
  offsets_ = index.subspan(blocks);
}

const char* term_cursor::block_bytes(std::size_t block) const {
  return section_.read(place_.blocks + offsets_[block], offsets_[block + 1] - offsets_[block])
      .data();
}

std::string_view term_cursor::first_term(std::size_t block) const {
  const char* at = block_bytes(block);
  std::ignore = read_varint(at);  // The offset of the first list.
  std::ignore = read_varint(at);  // No bytes are shared.
  return read_sized(at);
}

bool term_cursor::next() {
  if (next_ordinal_ >= place_.term_count) {
    next_ordinal_ = place_.term_count + 1;
    return false;
  }
  const std::size_t block = next_ordinal_ / terms_per_block;
  if (next_ordinal_++ % terms_per_block == 0) {
    at_ = block_ = block_bytes(block);
    next_list_offset_ = read_varint(at_);
  }
  const std::size_t shared = read_varint(at_);
  const std::string_view rest = read_sized(at_);
  term_size_ = shared + rest.size();
  if (term_size_ > term_.size())
    term_.resize(term_size_);
  std::copy(rest.begin(), rest.end(), term_.data() + shared);

  if (const std::uint64_t docs = read_varint(at_); docs == 0) {
    list_ = {place_.blocks + offsets_[block] + static_cast<std::size_t>(at_ - block_), 0, 1, false};
    at_ += sizeof(doc_id);
  } else {
    list_ = {next_list_offset_, static_cast<std::uint32_t>(read_varint(at_)),
             static_cast<doc_id>(docs / 2), docs % 2 != 0};
    next_list_offset_ += list_.size;
  }
  return true;
}

bool term_cursor::seek_ordinal(std::uint32_t ordinal) {
  const std::uint32_t block_start = ordinal / terms_per_block * terms_per_block;
  if (next_ordinal_ < block_start || next_ordinal_ > ordinal)
    next_ordinal_ = block_start;
  while (next())
    if (this->ordinal() == ordinal)
      return true;
  return false;
}

bool term_cursor::seek(std::string_view target) {
  approach(target);
  return scan_to(target);
}

void term_cursor::approach(std::string_view target) {
  const std::uint64_t key = prefix_key(target);
  std::size_t high = count_up_to(keys_, key);
  if (high > 0 && keys_[high - 1] == key) {  // Only whole terms can tell these blocks apart.
    std::size_t low = key == 0 ? 0 : count_up_to(keys_.first(high), key - 1);
    while (low < high) {
      const std::size_t middle = (low + high) / 2;
      if (first_term(middle) <= target)
        low = middle + 1;
      else
        high = middle;
    }
  }
  const std::size_t block = high == 0 ? 0 : high - 1;
  next_ordinal_ = static_cast<std::uint32_t>(block) * terms_per_block;
  for (std::uint64_t line = 0; line < usual_block_lines; ++line)
    section_.prefetch(place_.blocks + offsets_[block] + line * 64);
}

bool term_cursor::scan_to(std::string_view target) {
  while (next())
    if (term() >= target)
      return true;
  return false;
}

void term_dictionary_writer::add_term(std::string_view term, std::uint64_t list_offset) {
  if (term_count_++ % terms_per_block == 0) {
    keys_.push_back(prefix_key(term));
    offsets_.push_back(blocks_.size());
    append_varint(blocks_, list_offset);
    previous_.clear();
  }
  const auto shared = static_cast<std::size_t>(
      std::mismatch(term.begin(), term.end(), previous_.begin(), previous_.end()).first -
      term.begin());
  append_varint(blocks_, shared);
  append_sized(blocks_, term.substr(shared));
  previous_ = term;
}

void term_dictionary_writer::add(std::string_view term, const postings_place& list) {
  add_term(term, list.offset);
  append_varint(blocks_, 2 * std::uint64_t{list.doc_count} + (list.has_bitmap ? 1 : 0));
  append_varint(blocks_, list.size);
}

void term_dictionary_writer::add_lone(std::string_view term, doc_id doc, std::uint64_t lists_end) {
  add_term(term, lists_end);
  append_varint(blocks_, 0);
  append_fixed(blocks_, doc);
}

void term_dictionary_writer::finish(section_writer& out, schema::SegmentTerms::Builder place) {
  offsets_.push_back(blocks_.size());
  place.setTermCount(term_count_);
  place.setBlocks(out.append(blocks_));
  place.setIndex(out.append_aligned<std::uint64_t>(keys_));
  out.append(bytes_of<std::uint64_t>(offsets_));
}

}  // namespace troupe
