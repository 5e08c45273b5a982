#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "actors/protocol/search.hpp"

namespace troupe {

enum class shard_state : std::uint8_t {
  /// Has done all that was asked of it so far.
  ready,
  /// In line to be asked in this round.
  waiting,
  asked,
  /// Asked, and its reader has left the work to a job.
  deferred,
  /// Cannot match.
  skipped,
  /// Did not answer by the search's deadline.
  overdue,
  /// No copy is left to try.
  failed,
};

/// How many requests of one round may be under way on one node.
struct request_limits {
  std::size_t in_flight;
  /// If set, the coordinator's own node gets its next request only once the last is answered or
  /// deferred, and has no more deferred than this. It could not start one sooner, and a request
  /// that is sent later knows more.
  std::optional<std::size_t> local_cores{};
};

/// The state of each shard of one search. The coordinator asks the shards in rounds, and in a round
/// each node has a line of shards that wait their turn.
class shard_table {
public:
  /// Borrows the scope. `owner` names the search to readers.
  shard_table(const search_scope& scope, std::uint64_t owner);

  [[nodiscard]] shard_state state(std::uint32_t slot) const { return shards_[slot].state; }
  [[nodiscard]] std::vector<std::uint32_t> slots_in(shard_state wanted) const;
  /// The context on the copy that was asked last.
  [[nodiscard]] view_pin& pin(std::uint32_t slot) { return shards_[slot].pin; }

  /// Puts the shards in line, in this order.
  void begin_round(std::span<const std::uint32_t> slots, request_limits limits);
  /// Takes a shard whose turn has come, which is then `asked` and has a pin.
  [[nodiscard]] std::optional<std::uint32_t> take_next();
  [[nodiscard]] bool has_others_unanswered() const noexcept;
  [[nodiscard]] bool round_is_over() const noexcept;

  void mark(std::uint32_t slot, shard_state next);
  /// Puts the shard in line for its next copy, or fails it if there is none.
  void try_next_copy(std::uint32_t slot, error cause);
  void fail(std::uint32_t slot, error cause);

  /// By slot.
  [[nodiscard]] std::vector<view_pin> take_pins();
  [[nodiscard]] shard_tally tally() const;

private:
  struct shard {
    shard_state state = shard_state::ready;
    /// A place in the scope's list of copies.
    std::uint32_t copy = 0;
    view_pin pin;
    std::unique_ptr<error> failure;
  };

  struct line {
    [[nodiscard]] std::size_t unanswered() const noexcept {
      return slots.size() - next + asked + deferred;
    }

    std::vector<std::uint32_t> slots;
    std::size_t next = 0;
    std::size_t asked = 0;
    std::size_t deferred = 0;
  };

  [[nodiscard]] std::uint32_t node_of(std::uint32_t slot) const;
  [[nodiscard]] bool has_room(std::size_t node) const noexcept;
  [[nodiscard]] std::size_t unanswered() const noexcept;

  const search_scope& scope_;
  std::uint64_t owner_;
  std::vector<shard> shards_;
  /// By node.
  std::vector<line> lines_;
  request_limits limits_{};
};

}  // namespace troupe
