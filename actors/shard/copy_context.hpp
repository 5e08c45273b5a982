#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "actors/protocol/shard.hpp"
#include "actors/runtime/actor.hpp"
#include "actors/runtime/links.hpp"
#include "actors/shard/shard_actor.hpp"
#include "actors/shard/shard_directory.hpp"

namespace troupe {

/// Makes a continuation that does nothing once `owner` has been dropped. That is how a role or a
/// stream is cancelled: whatever it had asked for is ignored.
template <class Owner, class Step>
[[nodiscard]] auto while_alive(Owner* owner, Step step) {
  return [alive = owner->weak_from_this(), step = std::move(step)](auto... args) mutable {
    if (const auto held = alive.lock())
      step(std::move(args)...);
  };
}

/// Makes a completion for the engine out of a callback.
template <class Next>
[[nodiscard]] completion with_outcome(Next next) {
  return [next = std::move(next)](const error* failure) {
    next(failure != nullptr ? outcome<done>{*failure} : outcome<done>{done{}});
  };
}

/// What the parts of one shard actor share. Use only from that actor.
struct copy_context {
  using time_point = std::chrono::steady_clock::time_point;

  [[nodiscard]] const shard_placement& placement() const {
    return state->placement(address.index_uuid, address.number);
  }
  /// The host sends only states that have it.
  [[nodiscard]] const shard_copy& own_copy() const { return *placement().copy_on(state->own_id()); }
  [[nodiscard]] tenure own_tenure() const { return state->tenure_of(*index, state->own_id()); }
  /// Whether the metadata has this copy in sync and started. Unlike `is_active`, it holds on a node
  /// that is down, since the last copy in sync serves whoever can reach it.
  [[nodiscard]] bool is_started() const;
  [[nodiscard]] std::string name() const;
  [[nodiscard]] time_point now() const { return node.context.now(); }

  void write_id(schema::ShardId::Builder out) const;
  void after(std::chrono::nanoseconds delay, job work) const {
    run_after(self, delay, std::move(work));
  }
  /// Reports on `copy` in the current term.
  void report(copy_report::kind what, const shard_copy& copy, tenure during, std::string failure,
              callback<done> next) const;

  /// Asks the shard's actor on another node.
  template <class Request, class Next>
  void ask_copy(std::string_view node_id, message_builder<Request> request, Next next) const {
    ask_from(self, node.peers.to<shard_actor>(node_id), caf::infinite, std::move(request).finish(),
             std::move(next));
  }

  void begin_recovery(recovery_record::source from, std::string source_node = {});
  void show_recovery() const { node.shards.set_recovery(recovery); }

  shard_actor::pointer self;
  shard_surroundings node;
  shard_address address;
  state_ptr state{};
  index_ptr index{};
  recovery_record recovery{};
  /// A copy that is away may need the log after this write. A promoted replica takes it over.
  std::int64_t keep_after = -1;
};

/// One primary's address for one copy.
struct feed_address {
  void write(const copy_context& context, schema::Feed::Builder out) const;

  std::string node;
  std::int64_t primary_term;
  std::uint64_t assignment;
};

}  // namespace troupe
