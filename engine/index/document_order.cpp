#include "engine/index/document_order.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "engine/index/segment_builder.hpp"
#include "engine/mapping/sort_values.hpp"

namespace troupe {
namespace {

order_value value_of(const parsed_document& document, const index_sort_key& key) {
  const bool by_terms = key.field->layout.column == column_kind::ordinals;
  std::optional<order_value> chosen;
  for (const field_value& value : document.values) {
    // Documents parsed under other versions of the mapping name the field by other pointers.
    if (value.part != document.nested_count || value.field->name != key.field->name)
      continue;
    order_value own =
        by_terms ? order_value{0, std::string{document.text(value)}} : order_value{value.number};
    if (!chosen || (*chosen < own) == key.use_greatest)
      chosen = std::move(own);
  }
  return chosen ? std::move(*chosen) : order_value::missing(key);
}

}  // namespace

order_value order_value::missing(const index_sort_key& key) noexcept {
  return {missing_key(key.field->type, key.descending, key.missing_first)};
}

int compare_rows(const order_value* left, const order_value* right,
                 std::span<const index_sort_key> keys) noexcept {
  for (std::size_t key = 0; key < keys.size(); ++key)
    if (left[key] != right[key])
      return (left[key] < right[key]) != keys[key].descending ? -1 : 1;
  return 0;
}

void sort_documents(std::vector<new_document>& documents, std::span<const index_sort_key> keys) {
  if (keys.empty())
    return;
  std::vector<order_value> rows;
  rows.reserve(documents.size() * keys.size());
  for (const new_document& document : documents)
    for (const index_sort_key& key : keys)
      rows.push_back(value_of(*document.parsed, key));
  std::vector<std::size_t> order(documents.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t left, std::size_t right) {
    return compare_rows(&rows[left * keys.size()], &rows[right * keys.size()], keys) < 0;
  });
  std::vector<new_document> sorted;
  sorted.reserve(documents.size());
  for (const std::size_t index : order)
    sorted.push_back(documents[index]);
  documents = std::move(sorted);
}

}  // namespace troupe
