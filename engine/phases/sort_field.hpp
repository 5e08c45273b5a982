#pragma once

#include <memory>

#include "engine/phases/sort_column.hpp"

// Fits a sort by a field to an index. Each function throws a 400 if it does not fit.
namespace troupe {

/// A field that no segment holds, for a key that is unmapped or has one value in the whole index.
/// Null if the mapping's field is to be read.
[[nodiscard]] std::unique_ptr<field_mapping> absent_sort_field(const sort_request& request,
                                                               const mapping& fields);

/// The type of the values that the sort ranks and shows.
[[nodiscard]] field_type sorted_type(const sort_request& request, const field_mapping& field);

/// Null if the key is just the least or the greatest of a document's own.
[[nodiscard]] std::shared_ptr<const sort_derivation> derive_sort(const sort_request& request,
                                                                 const field_mapping& field,
                                                                 const sort_context& context);

}  // namespace troupe
