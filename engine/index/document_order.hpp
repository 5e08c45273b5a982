#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/mapping/index_sort.hpp"

// The order of documents in a sorted index. It is the order of a search by the same keys.
namespace troupe {

struct new_document;

/// One document's value for one key of an index's sort.
struct order_value {
  [[nodiscard]] static order_value missing(const index_sort_key& key) noexcept;

  auto operator<=>(const order_value&) const = default;  // NOLINT(modernize-use-nullptr)

  /// A number's key. For a term it is zero, so that a missing one can lie on either side.
  std::int64_t number = 0;
  std::string term{};
};

/// Negative if `left` comes first, positive if `right` does. Each has a value for each key.
[[nodiscard]] int compare_rows(const order_value* left, const order_value* right,
                               std::span<const index_sort_key> keys) noexcept;

/// Documents that sort alike keep their order.
void sort_documents(std::vector<new_document>& documents, std::span<const index_sort_key> keys);

}  // namespace troupe
