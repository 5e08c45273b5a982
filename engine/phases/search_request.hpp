#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/json.hpp"
#include "engine/fetch/fetch_options.hpp"
#include "engine/phases/sort_request.hpp"

namespace troupe {

/// Which hits are wanted, in what order, and what to show of them.
struct hits_request {
  static constexpr std::uint64_t default_total_limit = 10'000;

  /// How many of the best hits decide the page.
  [[nodiscard]] std::uint32_t window() const noexcept { return size == 0 ? 0 : from + size; }

  std::uint32_t from = 0;
  std::uint32_t size = 10;
  /// Empty sorts by descending score.
  std::vector<sort_request> sort{};
  /// An array with a value for each sort key, or null.
  const json_value* search_after = nullptr;
  bool track_scores = false;
  /// The total is exact up to this. Nothing if no total is wanted.
  std::optional<std::uint64_t> total_limit = default_total_limit;
  /// Empty if hits are not collapsed.
  std::string_view collapse_field{};
  fetch_options fetch{};
};

struct inner_hits_request {
  std::string_view name;
  hits_request hits;
};

/// The body of a search, checked as far as is possible without a mapping. Borrows its JSON.
struct search_request {
  static constexpr std::size_t max_inner_hits_definitions = 100;

  /// Null matches everything.
  const json_value* query = nullptr;
  hits_request hits{};
  /// What to find for each collapsed group.
  std::vector<inner_hits_request> inner_hits{};
  std::optional<std::uint32_t> max_concurrent_group_searches{};
  std::optional<std::chrono::nanoseconds> timeout{};
  bool total_as_integer = false;
};

/// Reads `body` and then `overrides`, which has the same form. Either may be null. Throws a 400.
[[nodiscard]] search_request parse_search_request(const json_value* body,
                                                  const json_value* overrides,
                                                  bool total_as_integer);

}  // namespace troupe
