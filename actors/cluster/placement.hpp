#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

/// One unbroken stretch in which a node may keep an index's shards open. It ends when the node
/// restarts or the index is closed, and a copy may then have lost what it had not synced.
struct tenure {
  /// The node's `run`, which is never 0.
  std::uint64_t run = 0;
  /// The index's `times_opened`.
  std::uint64_t opening = 0;

  bool operator==(const tenure&) const = default;
};

enum class copy_state : std::uint8_t {
  /// Is being made or brought up to date.
  recovering,
  /// Holds every acknowledged write. Only such a copy is promoted, and the last is never evicted.
  in_sync,
  /// Its node is down. It is remembered so that it can catch up when the node returns.
  absent,
  /// Could not be kept or recovered, and waits to be tried again.
  failed,
};

struct shard_copy {
  /// A failure's text is cut to this.
  static constexpr std::size_t max_failure_bytes = 1000;

  /// Whether the primary sends it its writes.
  [[nodiscard]] bool is_fed() const noexcept {
    return state == copy_state::in_sync || state == copy_state::recovering;
  }
  /// Whether it is in sync, was started in its node's present tenure, and has not failed since.
  [[nodiscard]] bool serves_during(tenure present) const noexcept {
    return state == copy_state::in_sync && started == present && failure.empty();
  }

  std::string node;
  /// New whenever the copy enters any state but `in_sync`, which voids reports about its past.
  std::uint64_t assignment = 0;
  copy_state state = copy_state::recovering;
  /// When it was last reported started. It serves reads only during that tenure.
  tenure started{};
  /// It is dropped once its replacement is in sync.
  bool is_leaving = false;
  /// Why it last failed, until it is started again. The last copy in sync can have one too.
  std::string failure{};
  std::uint32_t failures = 0;

  bool operator==(const shard_copy&) const = default;
};

/// Where one shard's copies are.
struct shard_placement {
  /// 0 until the shard is first placed. No two primaries, nor two tenures of one, share a term.
  std::int64_t primary_term = 0;
  /// The node of one of `copies`, or empty. It is in sync, unless no copy has ever been.
  std::string primary;
  /// The primary may lead only during this tenure.
  tenure granted;
  /// If set, the primary is to finish the writes in hand and then hand over to this node's copy.
  std::string successor;
  std::uint64_t last_assignment = 0;
  std::vector<shard_copy> copies;

  /// Null if the node has none.
  [[nodiscard]] const shard_copy* copy_on(std::string_view node) const noexcept {
    for (const shard_copy& copy : copies)
      if (copy.node == node)
        return &copy;
    return nullptr;
  }
  bool operator==(const shard_placement&) const = default;
};

/// What a node says of a copy. It counts only if the term and the assignment still hold.
struct copy_report {
  enum class kind : std::uint8_t {
    /// From the primary, about itself or a replica: it is open and in sync, during `during`.
    started,
    /// From the primary or from the copy's node. The copy is evicted, unless it is the last in
    /// sync.
    /// If it was the primary, the term ends.
    failed,
    /// From the primary, about its successor, which has all its writes: promote that.
    handed_over,
  };

  kind what;
  std::string index_uuid;
  std::uint32_t shard;
  std::int64_t primary_term;
  std::string node;
  std::uint64_t assignment;
  tenure during{};
  std::string failure{};
};

}  // namespace troupe
