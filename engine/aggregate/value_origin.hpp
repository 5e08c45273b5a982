#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/aggregate/value_kind.hpp"

namespace troupe {
class mapping;
struct query_context;
}  // namespace troupe

namespace troupe::aggregate {

/// Where a request's values come from in one index. Borrows the mapping.
struct value_origin {
  /// Null if it is unmapped.
  const field_mapping* field = nullptr;
  value_kind kind{};
  /// What the column holds, where `missing` has no key of that type and so `kind` is of doubles.
  std::optional<value_kind> stored_kind{};
  /// The term of all documents, which no segment holds.
  std::optional<std::string> constant{};
  std::optional<std::string> missing_term{};
  std::optional<std::int64_t> missing_key{};
};

/// Throws what the constructor of `value_reader` says. `reader` is the aggregation's type.
[[nodiscard]] value_origin find_origin(const value_request& request, std::string_view reader,
                                       std::span<const value_family> accepted,
                                       const mapping& fields, const query_context& context);

/// What a `value_type` stands for.
[[nodiscard]] std::optional<field_type> type_hinted_by(std::string_view value_type) noexcept;

}  // namespace troupe::aggregate
