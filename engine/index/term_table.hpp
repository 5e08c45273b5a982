#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/index/doc_bitset.hpp"
#include "engine/index/format/bytes.hpp"

namespace troupe {

/// Numbers the distinct terms of a field as they are met. A slot holds a term's first eight bytes,
/// which is the whole of most words, so a look-up is mostly one memory read.
class term_table {
public:
  struct hashed_term {
    std::string_view term;
    std::uint64_t head;
    std::uint64_t hash;
  };

  term_table();

  /// Starts the memory read of a later `number_of`. Reads up to eight bytes past `term`.
  [[nodiscard]] hashed_term prepare(std::string_view term) const noexcept {
    const hashed_term hashed = hash(term);
    __builtin_prefetch(&slots_[hashed.hash >> shift_]);
    return hashed;
  }

  [[nodiscard]] std::uint32_t number_of(const hashed_term& wanted) {
    for (std::size_t index = wanted.hash >> shift_;; index = (index + 1) & (slots_.size() - 1)) {
      const slot& found = slots_[index];
      if (found.head == wanted.head && found.size == wanted.term.size() &&
          (found.size <= sizeof found.head || term(found.number) == wanted.term))
        return found.number;
      if (found.size == vacant)
        return insert(wanted);
    }
  }

  [[nodiscard]] std::uint32_t size() const noexcept {
    return static_cast<std::uint32_t>(offsets_.size() - 1);
  }
  [[nodiscard]] std::string_view term(std::uint32_t number) const noexcept {
    return {bytes_.data() + offsets_[number], offsets_[number + 1] - offsets_[number]};
  }

  /// The terms' numbers in the order of their bytes.
  [[nodiscard]] std::vector<std::uint32_t> sorted() const;

private:
  static constexpr std::uint32_t vacant = ~std::uint32_t{0};

  struct slot {
    std::uint64_t head = 0;
    std::uint32_t size = vacant;
    std::uint32_t number = 0;
  };

  [[nodiscard]] static hashed_term hash(std::string_view term) noexcept {
    const auto word_at = [term](std::size_t offset) {
      return load<std::uint64_t>(term.data() + offset) & low_bits((term.size() - offset) * 8);
    };
    const auto mix = [](std::uint64_t value) {
      return (value ^ value >> 29) * 0x9E3779B97F4A7C15U;
    };
    const std::uint64_t head = word_at(0);
    std::uint64_t hash = mix(head + term.size());
    for (std::size_t offset = sizeof head; offset < term.size(); offset += sizeof head)
      hash = mix(hash ^ word_at(offset));
    return {term, head, hash};
  }

  std::uint32_t insert(const hashed_term& added);
  void place(const hashed_term& hashed, std::uint32_t number) noexcept;

  std::vector<slot> slots_;
  unsigned shift_;
  std::string bytes_;
  std::vector<std::size_t> offsets_{0};
};

}  // namespace troupe
