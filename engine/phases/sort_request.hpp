#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/base/date_format.hpp"
#include "engine/base/json.hpp"
#include "engine/mapping/field_mapping.hpp"
#include "engine/mapping/value_mode.hpp"
#include "engine/search/ranking.hpp"

namespace troupe {

struct distance_measure;

/// One level of a sort's `nested` option.
struct nested_sort_request {
  std::string_view path{};
  /// A query, or null.
  const json_value* filter = nullptr;
  std::uint32_t max_children = std::numeric_limits<std::uint32_t>::max();
};

/// One sort key as the client gave it, before it meets a mapping. Borrows its JSON.
struct sort_request {
  static constexpr std::size_t max_keys = 64;

  sort_key::source by = sort_key::source::field;
  std::string_view field{};
  bool descending = false;
  /// For `_shard_doc`, a sort by `doc` whose values are `(shard's slot << 32) | doc`.
  bool is_shard_doc = false;
  /// Nothing takes the value that sorts first.
  std::optional<value_mode> mode{};
  /// The value of a document that has none. If null, `missing_first` places such documents.
  const json_value* missing = nullptr;
  bool missing_first = false;
  std::string_view unmapped_type{};
  /// What to read the field's numbers as: `int64`, `float64`, `date` or `date_nanos`.
  std::optional<field_type> numeric_type{};
  std::optional<date_format> format{};
  /// Outermost first.
  std::vector<nested_sort_request> nested{};
  /// Set for `_geo_distance`.
  std::shared_ptr<const distance_measure> distance{};
};

/// Appends the keys of a `sort`, in any of its spellings. Throws a 400.
void parse_sort(const json_value& sort, std::vector<sort_request>& keys);

}  // namespace troupe
