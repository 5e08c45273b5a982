#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/base/date_format.hpp"
#include "engine/base/json.hpp"
#include "engine/mapping/field_mapping.hpp"
#include "engine/search/ranking.hpp"

namespace troupe {

/// One sort key as the client gave it, before it meets a mapping. Borrows its JSON.
struct sort_request {
  static constexpr std::size_t max_keys = 64;

  sort_key::source by = sort_key::source::field;
  std::string_view field{};
  bool descending = false;
  /// `mode`: whether a document's greatest value stands for it. Nothing follows the order.
  std::optional<bool> use_greatest{};
  /// The value of a document that has none. If null, `missing_first` places such documents.
  const json_value* missing = nullptr;
  bool missing_first = false;
  std::string_view unmapped_type{};
  /// What to read the field's numbers as: `int64`, `float64` or `date`.
  std::optional<field_type> numeric_type{};
  std::optional<date_format> format{};
};

/// Appends the keys of a `sort`, in any of its spellings. Throws a 400.
void parse_sort(const json_value& sort, std::vector<sort_request>& keys);

}  // namespace troupe
