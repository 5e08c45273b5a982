#include "actors/gateway/shard_calls.hpp"

#include <algorithm>

#include "engine/base/json_writer.hpp"

namespace troupe {

std::vector<index_ptr> open_indices_named_by(const request& in, const cluster_state& state,
                                             std::optional<index_access> access) {
  if (access)
    check_blocks(state, *access);
  resolve_options defaults;
  defaults.forbid_closed = in.boolean("forbid_closed_indices", true);
  std::vector<index_ptr> indices;
  for (const resolved_index& found :
       resolve_indices(state, in.text("index"), in.index_options(defaults))) {
    if (access)
      check_blocks(state, *found.index, *access);
    if (!found.index->closed)
      indices.push_back(found.index);
  }
  return indices;
}

void write_shards_member(json_writer& out, const std::vector<index_ptr>& indices,
                         const std::vector<shard_call>& calls) {
  std::int64_t copies = 0;
  for (const index_ptr& index : indices)
    copies += static_cast<std::int64_t>(index->open_shard_copies());
  // A copy that moves may be active in both places.
  copies = std::max<std::int64_t>(copies, std::ssize(calls));
  const auto failed =
      std::ranges::count_if(calls, [](const shard_call& call) { return !call.result.ok(); });
  out.key("_shards").begin_object().key("total").integer(copies);
  out.key("successful").integer(std::ssize(calls) - failed).key("failed").integer(failed);
  if (failed > 0) {
    out.key("failures").begin_array();
    for (const shard_call& call : calls) {
      if (call.result.ok())
        continue;
      out.begin_object().key("shard").integer(call.number).key("index").string(call.index->name);
      if (!call.node.empty())
        out.key("node").string(call.node);
      write_error_members(out.key("reason").begin_object(), call.result.failure());
      out.end_object().end_object();
    }
    out.end_array();
  }
  out.end_object();
}

}  // namespace troupe
