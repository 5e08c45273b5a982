#include <algorithm>
#include <limits>
#include <utility>

#include "actors/gateway/endpoints.hpp"
#include "actors/gateway/shard_calls.hpp"
#include "actors/jobs/write_parser.hpp"
#include "engine/base/json_writer.hpp"

namespace troupe {
namespace {

using command_builder = message_builder<schema::ShardCommand>;

void command_shards(const services& node, const request& in, const responder& out,
                    command_builder command) {
  const auto access =
      command->isForceMerge() ? std::optional{index_access::metadata_write} : std::nullopt;
  const auto indices = open_indices_named_by(in, *node.cluster.state(), access);
  broadcast(
      node.peers, node.cluster, indices, command->asReader(), in.boolean("primary_only", false),
      or_fail(out, [out, indices](const std::vector<shard_call>& calls) {
        std::string json;
        json_writer answer{json};
        write_shards_member(answer.begin_object(), indices, calls);
        answer.end_object();
        const auto failed =
            std::ranges::find_if(calls, [](const shard_call& call) { return !call.result.ok(); });
        out.send(failed == calls.end() ? 200 : failed->result.failure().status(), std::move(json));
      }));
}

void refresh(const services& node, const request& in, const responder& out) {
  command_builder command;
  command->setRefresh();
  command_shards(node, in, out, std::move(command));
}

/// Flushes that overlap share their work, so every flush waits, and none needs forcing.
void flush(const services& node, const request& in, const responder& out) {
  validation problems;
  const bool waits = in.boolean("wait_if_ongoing", true);
  if (in.boolean("force", false) && !waits)
    problems.add("wait_if_ongoing must be true for a force flush");
  problems.check();
  command_builder command;
  command->setFlush();
  command_shards(node, in, out, std::move(command));
}

void force_merge(const services& node, const request& in, const responder& out) {
  if (!in.boolean("wait_for_completion", true))
    throw error{errors::illegal_argument, "[wait_for_completion=false] is not supported"};
  const bool only_expunge = in.boolean("only_expunge_deletes", false);
  const std::int64_t max_segments = std::clamp<std::int64_t>(
      in.integer("max_num_segments", -1), 0, std::numeric_limits<std::uint32_t>::max());
  if (only_expunge && max_segments > 0)
    out.warn("[max_num_segments] has no effect together with [only_expunge_deletes]");
  command_builder command;
  auto merge = command->initForceMerge();
  merge.setMaxSegments(only_expunge ? 0 : static_cast<std::uint32_t>(max_segments));
  merge.setOnlyExpungeDeletes(only_expunge);
  merge.setFlush(in.boolean("flush", true));
  command_shards(node, in, out, std::move(command));
}

}  // namespace

void add_maintenance_routes(router& routes) {
  routes.add("GET POST", "/_refresh /{index}/_refresh", refresh, {index_option_parameters});
  routes.add("GET POST", "/_flush /{index}/_flush", flush,
             {index_option_parameters, "force wait_if_ongoing"});
  routes.add("POST", "/_forcemerge /{index}/_forcemerge", force_merge,
             {index_option_parameters,
              "max_num_segments only_expunge_deletes flush wait_for_completion primary_only"});
}

}  // namespace troupe
