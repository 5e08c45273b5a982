#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "engine/base/json_writer.hpp"
#include "engine/mapping/field_mapping.hpp"
#include "engine/mapping/mapping.hpp"
#include "engine/phases/sort_request.hpp"
#include "engine/search/ranking.hpp"
#include "schema/search.capnp.h"

namespace troupe {

class view;
struct query_context;

/// Every `stride`-th value of a list: the values that several hits have for one sort key.
struct strided_values {
  [[nodiscard]] const sort_value& operator[](std::size_t index) const noexcept {
    return values[first + index * stride];
  }
  [[nodiscard]] unsigned size() const noexcept {
    return static_cast<unsigned>(values.size() / stride);
  }

  std::span<const sort_value> values;
  std::size_t first;
  std::size_t stride;
};

/// The shard whose documents are sorted.
struct sort_context {
  const mapping& fields;
  const view& documents;
  /// Names the index, and serves the filters of nested sorts.
  const query_context& queries;
  /// The shard's place in the search, for `_shard_doc`.
  std::uint32_t shard_slot = 0;
  /// Where the sorted documents are, if they are the inner hits of a `nested` query.
  std::string_view nested_path{};
};

/// One sort key on one shard. Translates between the values that the shard ranks by and those that
/// clients and other shards see. Borrows the request, the mapping and the view.
class sort_column {
public:
  /// One for each key. Throws a 400 if the index cannot be sorted so.
  [[nodiscard]] static std::vector<sort_column> for_keys(std::span<const sort_request> keys,
                                                         const sort_context& context);

  [[nodiscard]] const sort_key& key() const noexcept { return key_; }

  /// As in a hit's `sort`.
  void write(json_writer& out, const sort_value& value) const;
  /// For the merge.
  void write(schema::SortValues::Builder out, strided_values values) const;

  /// Reads a `search_after` for `ranking::after`. Throws a 400.
  [[nodiscard]] static std::vector<sort_value> read_after(const std::vector<sort_column>& columns,
                                                          const json_value& after);

private:
  /// The last value that does not sort after what the client gave. The two differ if the field
  /// cannot hold that, as when it came from an index with another type.
  struct cursor {
    sort_value value;
    bool exact = true;
  };

  sort_column(const sort_request& request, const sort_context& context);

  void choose_missing();
  [[nodiscard]] const date_format* format() const noexcept;
  [[nodiscard]] cursor read(const json_value& value) const;
  [[nodiscard]] cursor read_number(const json_value& value) const;
  /// A `long double` holds any integer and any double exactly.
  [[nodiscard]] cursor at_or_before(long double number) const;
  [[nodiscard]] sort_value last_value() const;

  const sort_request* request_;
  /// Stands in for a field that no segment holds, so that every document has the missing value.
  std::unique_ptr<field_mapping> absent_field_;
  sort_key key_;
  /// The type of the values that are ranked and shown.
  field_type type_ = field_type::int64;
  /// What is added to a document's number to show it.
  std::int64_t doc_offset_ = 0;
};

/// Writes `sortValues`, which are the scores if there are no columns.
void write_sort_values(schema::QueryResult::Builder out, std::span<const sort_column> columns,
                       const ranked_hits& ranked);

/// Writes terms, among which `std::monostate` is a missing one.
void write_terms(schema::Terms::Builder out, strided_values terms);

}  // namespace troupe
