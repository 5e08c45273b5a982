#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/mapping/mapping.hpp"
#include "engine/query/query.hpp"
#include "engine/search/ranking.hpp"
#include "schema/search.capnp.h"

// Between shards a collapsed group is known by its value as text, whatever the field's type.
namespace troupe {

/// Throws a 400 unless hits can be collapsed on the field.
[[nodiscard]] const field_mapping& collapse_field(const mapping& fields, std::string_view name);

/// A string, or nothing for the group of documents without a value.
[[nodiscard]] sort_value group_as_text(const field_mapping& field, const sort_value& group);

void write_groups(schema::Terms::Builder out, const field_mapping& field,
                  const std::vector<sort_value>& groups);

/// As in a hit's `fields`. Empty for the group of documents without a value.
[[nodiscard]] std::string group_as_json(const field_mapping& field, const sort_value& group);

/// Matches what `wanted` does within one group, with the same scores.
[[nodiscard]] query within_group(const field_mapping& field, schema::Target::Group::Reader group,
                                 query wanted);

}  // namespace troupe
