#include "engine/index/format/term_dictionary.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>

#include "engine/base/error.hpp"
#include "engine/base/term_weight.hpp"
#include "engine/index/format/term_guides.hpp"

namespace troupe {
namespace {

constexpr std::uint64_t usual_block_lines = 3;
constexpr std::size_t short_copy = 8;
/// A smaller dictionary is read whole in a few microseconds.
constexpr std::uint32_t fewest_marked_terms = 512;

enum class guide_kind : std::uint64_t { none, endings, peaks };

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

inline void term_cursor::take_term(std::string_view rest) {
  term_size_ = shared_ + rest.size();
  if (term_size_ > term_.size())
    term_.resize(std::max(term_size_, term_.capacity()));
  // A copy of a fixed size needs no call. The file may be read that far past any range.
  if (rest.size() <= short_copy && shared_ + short_copy <= term_.size())
    std::memcpy(term_.data() + shared_, rest.data(), short_copy);
  else
    std::copy(rest.begin(), rest.end(), term_.data() + shared_);
}

inline void term_cursor::read_list() noexcept {
  if (const std::uint64_t docs = read_varint(at_); docs == 0) {
    list_ = {block_offset_ + static_cast<std::size_t>(at_ - block_), 0, 1, false};
    at_ += sizeof(doc_id);
  } else {
    list_ = {next_list_offset_, static_cast<std::uint32_t>(read_varint(at_)),
             static_cast<doc_id>(docs / 2), docs % 2 != 0};
    next_list_offset_ += list_.size;
  }
}

bool term_cursor::next() {
  if (next_ordinal_ >= place_.term_count) {
    next_ordinal_ = place_.term_count + 1;
    return false;
  }
  const std::size_t block = next_ordinal_ / terms_per_block;
  if (next_ordinal_++ % terms_per_block == 0) {
    at_ = block_ = block_bytes(block);
    block_offset_ = place_.blocks + offsets_[block];
    next_list_offset_ = read_varint(at_);
  }
  shared_ = read_varint(at_);
  take_term(read_sized(at_));
  read_list();
  return true;
}

bool term_cursor::next_in_block(std::size_t most_shared) {
  while (next_ordinal_ % terms_per_block != 0 && next_ordinal_ < place_.term_count) {
    ++next_ordinal_;
    shared_ = read_varint(at_);
    const std::string_view rest = read_sized(at_);
    read_list();
    if (shared_ <= most_shared) {
      take_term(rest);
      return true;
    }
  }
  return false;
}

bool term_cursor::next_block_toward(std::string_view target) {
  std::size_t block = (next_ordinal_ + terms_per_block - 1) / terms_per_block;
  const std::uint64_t key = prefix_key(target);
  std::size_t reach = 1;
  while (block + reach < keys_.size() && keys_[block + reach] <= key &&
         (keys_[block + reach] < key || first_term(block + reach) <= target)) {
    block += reach;
    reach *= 2;
  }
  if (reach > 1)
    block = block_for(target, block, std::min(block + reach, keys_.size()));
  next_ordinal_ = static_cast<std::uint32_t>(block) * terms_per_block;
  return next();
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

std::size_t term_cursor::block_for(std::string_view target, std::size_t from,
                                   std::size_t end) const {
  const std::uint64_t key = prefix_key(target);
  std::size_t high = from + count_up_to(keys_.subspan(from, end - from), key);
  if (high > from && keys_[high - 1] == key) {  // Only whole terms can tell these blocks apart.
    std::size_t low =
        from + (key == 0 ? 0 : count_up_to(keys_.subspan(from, high - from), key - 1));
    while (low < high) {
      const std::size_t middle = (low + high) / 2;
      if (first_term(middle) <= target)
        low = middle + 1;
      else
        high = middle;
    }
  }
  return high == from ? from : high - 1;
}

void term_cursor::approach(std::string_view target) {
  const std::size_t block = block_for(target, 0, keys_.size());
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

std::uint64_t term_cursor::guide_offset() const noexcept {
  return place_.index + keys_.size_bytes() + offsets_.size_bytes();
}

std::span<const std::uint16_t> term_cursor::endings() const {
  if (section_.array<guide_kind>(guide_offset(), 1).front() != guide_kind::endings)
    return {};
  return section_.array<std::uint16_t>(guide_offset() + sizeof(guide_kind), place_.term_count);
}

peak_tree term_cursor::peaks() const {
  if (section_.array<guide_kind>(guide_offset(), 1).front() != guide_kind::peaks)
    throw error{errors::internal, "the terms of a dictionary have no weights"};
  return {section_.array<std::uint32_t>(guide_offset() + sizeof(guide_kind),
                                        peak_tree::size_for(keys_.size())),
          keys_.size()};
}

void term_dictionary_writer::add_to_guide(std::string_view term) {
  if (marks_endings_)
    endings_.push_back(ending_filter::mark_of(term));
  if (!all_weighted_)
    return;
  const std::optional<std::uint32_t> weight = term_weight(term);
  all_weighted_ = weight.has_value();
  peaks_.resize(term_count_ / terms_per_block + 1);
  peaks_.back() = std::max(peaks_.back(), weight.value_or(0));
}

void term_dictionary_writer::write_guide(section_writer& out) {
  const auto begin = [&out](guide_kind kind) { out.append(bytes_of<guide_kind>({&kind, 1})); };
  if (all_weighted_ && term_count_ > 0) {
    peak_tree::complete(peaks_);
    begin(guide_kind::peaks);
    out.append(bytes_of<std::uint32_t>(peaks_));
  } else if (endings_.size() >= fewest_marked_terms) {
    begin(guide_kind::endings);
    out.append(bytes_of<std::uint16_t>(endings_));
  } else {
    begin(guide_kind::none);
  }
  out.align();
}

void term_dictionary_writer::add_term(std::string_view term, std::uint64_t list_offset) {
  add_to_guide(term);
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
  write_guide(out);
}

}  // namespace troupe
