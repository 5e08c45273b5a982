#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/mapping/field_mapping.hpp"

namespace troupe {

/// One value of one field. The field's layout says which of the number and the bytes are used.
struct field_value {
  const field_mapping* field;
  /// The key for a column of numbers.
  std::int64_t number;
  /// The term, or the text to analyze: a range of `parsed_document::bytes`.
  std::uint32_t offset;
  std::uint32_t size;
  /// Which document of the block has it. Nested documents come first; the root is the last.
  std::uint32_t part;
};

/// A document that fits its mapping, with its text not yet analyzed. Borrows the mapping.
struct parsed_document {
  [[nodiscard]] std::string_view text(const field_value& value) const noexcept {
    return {bytes.data() + value.offset, value.size};
  }

  /// Ordered by `part`, and within a part as written.
  std::vector<field_value> values;
  std::string bytes;
  std::uint32_t nested_count = 0;
  /// The fields mapped with `store: true`, as a JSON object of arrays, after `_ignored` if a value
  /// was. Last comes `_nested`, with such an object under the `part` of each nested document that
  /// has any. Empty if there are none.
  std::string stored_fields;
  /// What to store in place of the source, if the mapping filters it. Empty if it disables it.
  std::optional<std::string> filtered_source;
};

}  // namespace troupe
