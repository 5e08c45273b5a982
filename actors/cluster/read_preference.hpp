#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

/// The `preference` of a search or a get: which shards to read, and which of their copies.
struct read_preference {
  enum class kind : std::uint8_t {
    none,
    /// Any other string. Reads with the same one use the same copies.
    custom,
    local,
    only_local,
    prefer_nodes,
    only_nodes,
    primary,
    primary_first,
    replica,
    replica_first,
  };

  /// Throws a 400.
  [[nodiscard]] static read_preference parse(std::string_view text);

  [[nodiscard]] bool includes_shard(std::uint32_t number) const noexcept;
  /// Whether it rules out the copies that it does not name, rather than leave them for last.
  [[nodiscard]] bool is_strict() const noexcept;

  kind what = kind::none;
  /// The node selectors, or the custom string.
  std::string argument{};
  /// Ascending. Nothing means all.
  std::optional<std::vector<std::int64_t>> shards{};
};

}  // namespace troupe
