#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "actors/protocol/search.hpp"

// The id of a scroll or a point in time is a `schema::HoldId` in base 64. It names the node of each
// shard, so that any node can go on with the search.
namespace troupe {

using hold_id = message<schema::HoldId>;

/// A shard that holds a view.
struct held_copy {
  std::uint32_t slot;
  /// A place in the scope's nodes.
  std::uint32_t node;
};

/// For the hold that `plan` has opened on these copies.
[[nodiscard]] std::string write_hold_id(const search_plan& plan, std::span<const held_copy> copies,
                                        std::int64_t created_millis);

/// Throws a 400 unless `text` is a well-formed id of that kind.
[[nodiscard]] hold_id read_hold_id(std::string_view text, schema::HoldKind kind);

/// The hold's shards, each with its one copy. Its nodes are those of the id, and have no readers.
[[nodiscard]] search_scope scope_of(schema::HoldId::Reader id);

}  // namespace troupe
