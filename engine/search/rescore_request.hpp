#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace troupe {

class json_value;

/// One entry of a search's `rescore` section. Borrows the request's JSON.
struct rescore_request {
  enum class mode : std::uint8_t { total, multiply, avg, max, min };

  /// Not yet checked: see `check_query`.
  const json_value* rescore_query = nullptr;
  std::uint32_t window_size = 10;
  float query_weight = 1;
  float rescore_query_weight = 1;
  mode score_mode = mode::total;
};

/// `section` is one rescorer or an array of them. Throws a 400.
[[nodiscard]] std::vector<rescore_request> parse_rescore(const json_value& section);

/// How many hits each shard must rank, at the least, before it rescores them.
[[nodiscard]] std::uint32_t widest_window(std::span<const rescore_request> requests) noexcept;

}  // namespace troupe
