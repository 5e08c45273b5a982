#include "actors/gateway/shard_calls.hpp"

#include <algorithm>

#include "engine/base/json_writer.hpp"

namespace troupe {

std::vector<shard_call> shards_named_by(const request& in, const cluster_state& state,
                                        std::optional<index_access> access) {
  if (access)
    check_blocks(state, *access);
  resolve_options defaults;
  defaults.forbid_closed = in.boolean("forbid_closed_indices", true);
  std::vector<shard_call> calls;
  for (const resolved_index& found :
       resolve_indices(state, in.text("index"), in.index_options(defaults))) {
    if (access)
      check_blocks(state, *found.index, *access);
    for (shard_call call{found.index, 0};
         !found.index->closed && call.number < found.index->routing.shards; ++call.number)
      calls.push_back(call);
  }
  return calls;
}

void write_shards_member(json_writer& out, const std::vector<shard_call>& calls) {
  std::int64_t copies = 0;
  for (const shard_call& call : calls)
    copies += call.index->replicas + 1;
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
      write_error_members(out.key("reason").begin_object(), call.result.failure());
      out.end_object().end_object();
    }
    out.end_array();
  }
  out.end_object();
}

}  // namespace troupe
