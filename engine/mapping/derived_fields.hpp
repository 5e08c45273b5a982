#pragma once

#include <absl/functional/function_ref.h>

namespace troupe {

struct definition;
struct field_mapping;

/// Adds a field to the mapping, and returns it in its lasting place.
using field_publisher = absl::FunctionRef<field_mapping&(field_mapping)>;

/// Makes the fields that no mapping names but `field` needs: its prefixes and shingles, the bounds
/// of its ranges, or its values by key. Throws a 400 if its parameters rule them out.
void add_derived_fields(field_mapping& field, const definition& defined, field_publisher publish);

}  // namespace troupe
