#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "actors/cluster/metadata_store.hpp"

// What the store holds. docs/metadata.md has a table, and schema/metadata.capnp the values.
namespace troupe {

namespace keys {

inline constexpr const char* cluster = "cluster";
inline constexpr const char* transient = "transient";
inline constexpr const char* allocator = "allocator";
/// Written once, with the first `cluster`. Every commit asks that it be unchanged, and so cannot
/// land in a store that has been emptied.
inline constexpr const char* founding = "founding";
/// Present while an empty store is being filled by several commits. It holds the cluster's uuid.
inline constexpr const char* seeding = "seeding";
/// Written by every edit of the indices or settings, so that those edits can conflict.
inline constexpr const char* catalog = "catalog";
/// Written by every commit but those of leases. Its value is random, so that two stores whose
/// histories have parted never agree on it.
inline constexpr const char* revision = "revision";
/// The value of a key that matters only for its revision.
inline constexpr const char* mark = ".";

inline constexpr std::string_view index_prefix = "index-";
inline constexpr std::string_view shard_prefix = "shard-";
inline constexpr std::string_view node_prefix = "node-";
inline constexpr std::string_view live_prefix = "live-";

[[nodiscard]] std::string index(std::string_view uuid);
[[nodiscard]] std::string shard(std::string_view uuid, std::uint32_t number);
[[nodiscard]] std::string node(std::string_view id);
[[nodiscard]] std::string live(std::string_view id);
/// Names a node's last edit, so that the node can tell whether a commit in doubt was made.
[[nodiscard]] std::string receipt(std::string_view id);

struct shard_name {
  std::string_view uuid;
  std::uint32_t number;
};
[[nodiscard]] shard_name parse_shard(std::string_view key);

}  // namespace keys

/// What one commit should stay within, counting `bytes_per_write` beside each value.
inline constexpr std::size_t commit_bytes = 1'000'000;
inline constexpr std::size_t bytes_per_write = 150;

/// A revision that is comparable between nodes has the epoch above this many bits.
inline constexpr unsigned epoch_shift = 48;

/// Entries by key: all that a store holds, or changes to that.
using store_contents = std::map<std::string, store_entry, std::less<>>;

/// Puts the entry in, or removes its key if it has no value.
void apply_entry(store_contents& contents, store_entry entry);
void apply_changes(store_contents& contents, const store_contents& changes);
/// The changes that turn one into the other.
[[nodiscard]] store_contents difference(const store_contents& from, const store_contents& to);
/// An entry without a value or a revision if the key is absent.
[[nodiscard]] const store_entry& entry_of(const store_contents& contents, std::string_view key);

}  // namespace troupe
