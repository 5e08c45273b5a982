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
/// each node has a line of shards that wait their turn. No step takes time in proportion to the
/// nodes.
class shard_table {
public:
  /// Borrows the scope. `owner` names the search to readers. Shards without a copy begin failed.
  shard_table(const search_scope& scope, std::uint64_t owner);

  [[nodiscard]] shard_state state(std::uint32_t slot) const { return shards_[slot].state; }
  [[nodiscard]] std::vector<std::uint32_t> slots_in(shard_state wanted) const;
  /// The context on the copy that was asked last.
  [[nodiscard]] view_pin& pin(std::uint32_t slot) { return shards_[slot].pin; }

  [[nodiscard]] std::uint64_t owner() const noexcept { return owner_; }
  /// The node of the copy that is being used, as a place in the scope's.
  [[nodiscard]] std::uint32_t node_of(std::uint32_t slot) const;
  [[nodiscard]] const search_scope::node& node(std::uint32_t slot) const {
    return scope_.nodes[node_of(slot)];
  }

  /// Puts the shards in line, in this order.
  void begin_round(std::span<const std::uint32_t> slots, request_limits limits);
  /// Takes a shard whose turn has come, which is then `asked` and has a pin.
  [[nodiscard]] std::optional<std::uint32_t> take_next();
  [[nodiscard]] bool has_others_unanswered() const noexcept { return unanswered_ > 1; }
  [[nodiscard]] bool round_is_over() const noexcept { return unanswered_ == 0; }

  void mark(std::uint32_t slot, shard_state next);
  /// Puts the shard in line for its next copy, or fails it if there is none or none would do
  /// better.
  void try_next_copy(std::uint32_t slot, error cause);
  void fail(std::uint32_t slot, error cause);
  void note_timeout(std::uint32_t slot) { shards_[slot].timed_out = true; }

  /// By slot.
  [[nodiscard]] std::vector<view_pin> take_pins();
  [[nodiscard]] shard_tally tally() const;
  [[nodiscard]] std::vector<cluster_tally> tally_clusters() const;

private:
  struct shard {
    shard_state state = shard_state::ready;
    bool timed_out = false;
    /// Whether any of its copies has failed in a way that soon passes.
    bool may_recover = false;
    /// A place in the scope's list of copies.
    std::uint32_t copy = 0;
    view_pin pin;
    std::unique_ptr<error> failure;
  };

  struct line {
    std::vector<std::uint32_t> slots;
    std::size_t next = 0;
    std::size_t asked = 0;
    std::size_t deferred = 0;
    bool is_stirred = false;
  };

  [[nodiscard]] bool has_room(std::size_t node) const noexcept;
  [[nodiscard]] remedy cure_for(std::uint32_t slot) const;
  void count(std::uint32_t slot, shard_tally& into) const;

  const search_scope& scope_;
  std::uint64_t owner_;
  std::vector<shard> shards_;
  /// By node.
  std::vector<line> lines_;
  /// The nodes whose lines have changed since they were last found unable to move.
  absl::InlinedVector<std::uint32_t, 4> stirred_;
  std::size_t unanswered_ = 0;
  request_limits limits_{};
};

}  // namespace troupe
