#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "engine/aggregate/terms/term_source.hpp"

namespace troupe::aggregate {

/// Counts one owner's documents in an array for each segment, by code. Reading a term costs a
/// hundred times as much as counting it, so counts stay here until their terms may win.
class term_tallies {
public:
  /// Takes a key and a count that has left the tallies.
  using taker = absl::FunctionRef<void(std::string_view, std::uint32_t)>;

  term_tallies(term_source& source, shard_scope& shard) noexcept : source_(source), shard_(shard) {}

  /// For the segment that the source has open.
  void begin(std::size_t segment);
  void count(std::span<const std::int64_t> codes) noexcept;
  void end() noexcept;

  /// The sum of the counts that are still here.
  [[nodiscard]] std::uint64_t total() const noexcept { return total_; }

  // These open other segments of the source. All but the first need ordinals, and take a term
  // from all segments or from none.
  void release_all(taker take);
  /// At least the `most` terms with the greatest counts, with ties going by key.
  void release_best(std::size_t most, bool keys_ascend, taker take);
  /// At least the terms whose counts add up to `least` or more.
  void release_from(std::uint64_t least, taker take);
  void release(std::span<const std::string> terms, taker take);

private:
  struct tally {
    std::size_t segment;
    counted_vector<std::uint32_t> counts;
    std::uint64_t total = 0;
    /// How many of the counts were not 0 at the end.
    std::size_t used = 0;
  };

  /// Returns the sum for each term.
  std::vector<std::uint32_t> withdraw(std::span<const std::string> terms);
  [[nodiscard]] std::vector<std::string> best_in(const tally& counted, std::size_t most,
                                                 bool keys_ascend);

  term_source& source_;
  shard_scope& shard_;
  std::vector<tally> tallies_;
  std::uint64_t total_ = 0;
  /// Few codes are counted in several arrays by turns, so that an increment need not wait for the
  /// one before.
  bool has_lanes_ = false;
};

}  // namespace troupe::aggregate
