#include "engine/phases/slice_request.hpp"

#include <algorithm>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/mapping/mapping.hpp"
#include "engine/phases/hits_request.hpp"
#include "engine/query/query.hpp"

namespace troupe {
namespace {

[[noreturn]] void refuse_value(std::string_view key, std::string_view why) {
  throw error{errors::malformed_json, "[slice] failed to parse field [{}]", key}.caused_by(
      {errors::illegal_argument, std::string{why}});
}

/// Null splits by id.
const field_mapping* splitting_field(const slice_request& slice, const sliced_shard& shard) {
  // A sequence number is far cheaper to read than an id, but an update changes it.
  if (slice.field.empty() || slice.field == id_field)
    return shard.has_one_view ? shard.fields.find(seq_no_field) : nullptr;
  const field_mapping* field = shard.fields.find(slice.field);
  if (field == nullptr)
    throw error{errors::illegal_argument, "field {} not found", slice.field};
  if (!has_keys(field->type) || !field->doc_values)
    throw error{errors::illegal_argument, "cannot load numeric doc values on {}", slice.field};
  return field;
}

}  // namespace

slice_request parse_slice(const json_value& section) {
  slice_request slice;
  for (const json_value& member : section) {
    const std::string_view key = member.key();
    if (key == "id" && member.as_integer() < 0)
      refuse_value(key, "id must be greater than or equal to 0");
    if (key == "max" && member.as_integer() <= 1)
      refuse_value(key, "max must be greater than 1");
    if (key == "id")
      slice.id = read_count(member);
    else if (key == "max")
      slice.count = read_count(member);
    else if (key == "field")
      slice.field = member.as_text();
    else
      throw error{errors::malformed_json, "[slice] unknown field [{}]", key};
  }
  if (section.find("id") == nullptr || slice.count == 0)
    throw error{errors::illegal_argument, "[slice] needs an [id] and a [max]"};
  if (slice.id >= slice.count)
    refuse_value("max", "max must be greater than id");
  return slice;
}

std::optional<query> slice_filter(const slice_request& slice, const sliced_shard& shard) {
  const field_mapping* field = splitting_field(slice, shard);
  const std::uint32_t shards = std::max(shard.shard_count, 1U);
  const std::uint32_t hands = std::min(shards, slice.count);
  if (shard.slot % hands != slice.id % hands)
    return query{match_none_query{}};
  const std::uint32_t parts = slice.count / shards + (slice.count % shards > shard.slot ? 1 : 0);
  if (parts <= 1)
    return std::nullopt;
  return query{slice_query{field, slice.id / shards, parts}};
}

}  // namespace troupe
