#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/query/query.hpp"

namespace troupe {

class work_limit;

/// Finds a phrase's frequency in one document. A slot is one position of the phrase, with the terms
/// that may fill it.
///
/// An exact match counts 1 for each term that fills its first slot. With slop, the slots sweep over
/// the text together, and the one furthest behind moves on. Each time that it overtakes another,
/// the tightest arrangement since counts `1 / (1 + moves)`. This is the count that Lucene makes,
/// which is not that of all possible arrangements.
class phrase_counter {
public:
  explicit phrase_counter(const phrase_query& phrase);

  [[nodiscard]] std::size_t slot_count() const noexcept { return slots_.size(); }
  [[nodiscard]] std::uint32_t slop() const noexcept { return slop_; }
  /// Its distance from the first slot.
  [[nodiscard]] std::int64_t offset(std::size_t index) const noexcept {
    return slots_[index].offset;
  }
  /// The most that one position of the slot can add to a frequency, if that is known to be little.
  [[nodiscard]] std::optional<float> most_per_position(std::size_t index) const noexcept;

  /// For the caller to fill before each `count`: ascending, and not empty.
  [[nodiscard]] std::vector<std::uint32_t>& positions(std::size_t index) noexcept {
    return slots_[index].positions;
  }
  /// Zero if the phrase does not occur.
  [[nodiscard]] float count(work_limit& limit);

private:
  struct slot {
    [[nodiscard]] std::uint32_t position() const noexcept { return positions[at]; }
    /// Where the phrase would begin if this slot were not moved.
    [[nodiscard]] std::int64_t start() const noexcept { return position() - offset; }

    std::int64_t offset;
    /// Slots that share a term, however indirectly, are a family. No two may take one position.
    std::size_t family = 0;
    std::vector<std::uint32_t> positions{};
    std::size_t at = 0;
  };

  [[nodiscard]] float count_exact(work_limit& limit) const;
  [[nodiscard]] float count_sloppy(work_limit& limit);
  /// False if it has no more positions.
  bool advance(slot& moved) noexcept;
  /// Of `one` and a relative at its position, the later in the phrase. Null if it is there alone.
  [[nodiscard]] slot* must_yield(slot& one, work_limit& limit);
  /// False if the text is too short to give every slot a position.
  bool take_first_positions(work_limit& limit);
  bool advance_past_relatives(slot& moved, work_limit& limit);

  std::vector<slot> slots_;
  std::uint32_t slop_;
  bool has_relatives_ = false;
  /// The greatest `start` of any slot.
  std::int64_t front_ = 0;
};

}  // namespace troupe
