#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

/// MurmurHash3 (x86, 32 bits, seed 0) over the UTF-16 form of `text`, as Elasticsearch routes.
[[nodiscard]] std::int32_t routing_hash(std::string_view text);

/// Puts a document in the shard that Elasticsearch would.
struct shard_routing {
  std::uint32_t shards = 1;
  /// A multiple of `shards`.
  std::uint32_t routing_shards = 1;
  std::uint32_t partition_size = 1;

  [[nodiscard]] static std::uint32_t default_routing_shards(std::uint32_t shards) noexcept;

  /// An empty `routing` means none.
  [[nodiscard]] std::uint32_t shard_of(std::string_view id, std::string_view routing) const;
  /// The shards that may hold documents with any of these routings, ascending. All, given none.
  [[nodiscard]] std::vector<std::uint32_t> shards_of(std::span<const std::string> routings) const;
};

}  // namespace troupe
