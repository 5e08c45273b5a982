#pragma once

#include <string_view>
#include <vector>

namespace troupe {

class mapping;
struct field_mapping;

/// The fields whose names match `pattern`, ordered by name. Unlike `mapping::matching`, it gives an
/// alias as a field of its own, and no key of a `flattened` field.
[[nodiscard]] std::vector<const field_mapping*> declared_fields(const mapping& fields,
                                                                std::string_view pattern);

/// The fields from whose places in a source `field` takes its values: itself, or the field that it
/// is a part of, and then those that are copied to that one.
[[nodiscard]] std::vector<const field_mapping*> source_fields_of(const mapping& fields,
                                                                 const field_mapping& field);

}  // namespace troupe
