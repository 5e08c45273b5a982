#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace troupe {

class json_value;
class mapping;
struct query;

/// One of the parts into which a scroll or a point in time is split. Borrows its JSON.
struct slice_request {
  std::uint32_t id = 0;
  std::uint32_t count = 0;
  /// Empty if the client leaves it open.
  std::string_view field{};
};

/// Throws a 400.
[[nodiscard]] slice_request parse_slice(const json_value& section);

struct sliced_shard {
  const mapping& fields;
  /// The shard's place among those of the search.
  std::uint32_t slot;
  std::uint32_t shard_count;
  /// Whether all slices read one view of it, as under a point in time.
  bool has_one_view;
};

/// Matches what the shard has of the slice. Nothing if that is all of it. Whole shards are dealt
/// out first, so that few are split. Throws a 400.
[[nodiscard]] std::optional<query> slice_filter(const slice_request& slice,
                                                const sliced_shard& shard);

}  // namespace troupe
