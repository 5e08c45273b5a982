#include "engine/index/term_table.hpp"

#include <algorithm>
#include <span>

namespace troupe {
namespace {

constexpr unsigned initial_slot_bits = 6;

struct sort_entry {
  std::uint64_t key;
  std::uint32_t number;
};

/// Sorts by eight bytes at a time, so that nearly all comparisons are of numbers.
void sort_from(std::size_t depth, std::span<sort_entry> entries, const term_table& table) {
  constexpr std::size_t deepest_keyed = 64;
  bool any_long_enough = false;
  for (sort_entry& entry : entries) {
    const std::string_view term = table.term(entry.number);
    entry.key = prefix_key(term.substr(std::min(depth, term.size())));
    any_long_enough = any_long_enough || term.size() > depth;
  }
  if (depth >= deepest_keyed || !any_long_enough)
    return std::sort(entries.begin(), entries.end(), [&table](sort_entry left, sort_entry right) {
      return table.term(left.number) < table.term(right.number);
    });
  std::sort(entries.begin(), entries.end(),
            [](sort_entry left, sort_entry right) { return left.key < right.key; });
  for (auto first = entries.begin(); first != entries.end();) {
    const auto end = std::find_if(first, entries.end(),
                                  [key = first->key](sort_entry next) { return next.key != key; });
    if (end - first > 1)
      sort_from(depth + sizeof(std::uint64_t), {first, end}, table);
    first = end;
  }
}

}  // namespace

term_table::term_table() : slots_(1U << initial_slot_bits), shift_(64 - initial_slot_bits) {}

void term_table::place(const hashed_term& hashed, std::uint32_t number) noexcept {
  std::size_t index = hashed.hash >> shift_;
  while (slots_[index].size != vacant)
    index = (index + 1) & (slots_.size() - 1);
  slots_[index] = {hashed.head, static_cast<std::uint32_t>(hashed.term.size()), number};
}

std::uint32_t term_table::insert(const hashed_term& added) {
  const std::uint32_t number = size();
  if (number >= slots_.size() / 2) {
    slots_.assign(slots_.size() * 4, {});
    shift_ -= 2;
    bytes_.append(sizeof(std::uint64_t), '\0');  // Hashing reads past the last term.
    for (std::uint32_t known = 0; known < number; ++known)
      place(hash(term(known)), known);
    bytes_.resize(offsets_.back());
  }
  place(added, number);
  bytes_ += added.term;
  offsets_.push_back(bytes_.size());
  return number;
}

std::vector<std::uint32_t> term_table::sorted() const {
  std::vector<sort_entry> entries(size());
  for (std::uint32_t number = 0; number < size(); ++number)
    entries[number].number = number;
  sort_from(0, entries, *this);
  std::vector<std::uint32_t> numbers(size());
  std::transform(entries.begin(), entries.end(), numbers.begin(),
                 [](sort_entry entry) { return entry.number; });
  return numbers;
}

}  // namespace troupe
