#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "engine/index/doc_bitset.hpp"
#include "engine/index/format/field_writer.hpp"
#include "engine/mapping/field_mapping.hpp"

namespace troupe {

/// One value of the field that is being written.
struct pending_value {
  const char* text;
  std::uint32_t text_size;
  doc_id doc;
  std::int64_t number;
};

/// Writes all parts of a field from its values, which are ordered by document.
void invert_field(const field_mapping& field, std::span<const pending_value> values,
                  doc_id segment_docs, field_writer& out);

}  // namespace troupe
