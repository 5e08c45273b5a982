#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/aggregate/memory.hpp"
#include "engine/aggregate/partial.hpp"

namespace troupe::aggregate {

/// Spreads a number over all 64 bits, one to one (the last steps of SplitMix64).
[[nodiscard]] constexpr std::uint64_t scrambled(std::uint64_t number) noexcept {
  number += 0x9e3779b97f4a7c15;
  number = (number ^ (number >> 30)) * 0xbf58476d1ce4e5b9;
  number = (number ^ (number >> 27)) * 0x94d049bb133111eb;
  return number ^ (number >> 31);
}

/// Counts distinct hashes, in the manner of HyperLogLog++: a set while they are few, and then
/// 2^precision registers. The count does not depend on the order of adding and merging.
class distinct_sketch {
public:
  static constexpr unsigned default_precision = 14;

  /// The least precision that counts `threshold` hashes exactly, or else the greatest.
  [[nodiscard]] static unsigned precision_for(std::int64_t threshold) noexcept;

  distinct_sketch(memory_account& memory, unsigned precision)
      : slots_(memory), registers_(memory), precision_(precision) {}

  void add(std::uint64_t hash) {
    if (registers_.empty())
      add_to_set(hash);
    else
      raise(registers_.data(), precision_, hash);
  }
  void add(std::span<const std::uint64_t> hashes);
  /// Adds what a sketch of the same precision wrote.
  void add(partial_reader& in);
  void write(partial_writer& out) const;

  [[nodiscard]] std::int64_t count() const;

private:
  /// The top bits choose a register, which keeps the latest place of the first 1 among the rest.
  static void raise(std::uint8_t* registers, unsigned precision, std::uint64_t hash) noexcept {
    const std::uint64_t rest = (hash << precision) | (std::uint64_t{1} << (precision - 1));
    const std::uint64_t chosen = hash >> (64 - precision);
    registers[chosen] =
        std::max(registers[chosen], static_cast<std::uint8_t>(std::countl_zero(rest) + 1));
  }

  void add_to_set(std::uint64_t hash);
  [[nodiscard]] std::uint64_t& slot_of(std::uint64_t hash) noexcept;
  void grow_set();
  void change_to_registers();

  /// Open addressing, at most half full. 0 marks a free slot.
  counted_vector<std::uint64_t> slots_;
  counted_vector<std::uint8_t> registers_;
  std::uint32_t set_size_ = 0;
  unsigned precision_;
};

}  // namespace troupe::aggregate
