#include "tests/simulation/run/end_state.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "actors/shard/shard_directory.hpp"
#include "tests/simulation/run/clients.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

struct copy_contents {
  std::map<std::string, seen_document> documents;
  std::int64_t max_seq_no;
};

copy_contents read_copy(simulated_node& holder, const std::string& index, std::uint32_t shard) {
  const rest_answer answer = holder.expect(
      "GET", fmt::format("/{}/_search?size=10000&version=true&seq_no_primary_term=true&"
                         "preference=_shards:{}|_only_local",
                         index, shard));
  const auto open = holder.parts().shards.at(holder.state()->find(index)->uuid, shard);
  copy_contents read{{}, open->store().max_seq_no()};
  const boost::json::value hits = answer.at("/hits/hits");
  for (const boost::json::value& hit : hits.as_array())
    if (!read.documents.emplace(hit.at("_id").as_string(), read_document(hit)).second)
      throw error(errors::internal, "{} holds an id twice: {}", holder.name(), answer.body);
  return read;
}

std::string first_difference(const copy_contents& one, const copy_contents& other) {
  const auto [here, there] = std::ranges::mismatch(one.documents, other.documents);
  if (here != one.documents.end() || there != other.documents.end())
    return fmt::format("at [{}]", here != one.documents.end() ? here->first : there->first);
  return fmt::format("in their last numbers, {} and {}", one.max_seq_no, other.max_seq_no);
}

/// Green may be a pause between moves.
void await_rest(simulated_cluster& cluster) {
  const auto is_at_rest = [&] {
    const std::uint64_t revision = cluster.newest_state()->origin().revision;
    cluster.run_for(200ms);
    return cluster.await_health("green") && cluster.newest_state()->origin().revision == revision;
  };
  if (!cluster.time().poll_until(is_at_rest, 1min))
    throw error{errors::internal, "not green: the shards do not come to rest"};
}

std::string leftovers(simulated_node& node, const std::string& folder) {
  if (const long files = node.storage().files_in_use(); files > 0)
    return fmt::format("pinned: {} still uses {} files", node.name(), files);
  if (node.storage().exists(folder))
    return fmt::format("pinned: {} still has [{}]", node.name(), folder);
  return {};
}

}  // namespace

std::map<std::string, seen_document> compare_copies(simulated_cluster& cluster,
                                                    const std::string& index) {
  await_rest(cluster);
  cluster.any().expect("POST", fmt::format("/{}/_refresh", index));
  const index_ptr known = cluster.newest_state()->find(index);
  std::map<std::string, seen_document> all;
  for (std::uint32_t shard = 0; shard < known->routing.shards; ++shard) {
    simulated_node& primary = cluster.primary_of(index, shard);
    copy_contents model = read_copy(primary, index, shard);
    const std::vector<simulated_node*> replicas = cluster.replicas_of(index, shard);
    if (replicas.size() != known->replicas)
      cluster.time().complain(fmt::format("shard {} has {} replicas in sync, and should have {}",
                                          shard, replicas.size(), known->replicas));
    for (simulated_node* holder : replicas) {
      const copy_contents copy = read_copy(*holder, index, shard);
      if (copy.documents != model.documents || copy.max_seq_no != model.max_seq_no)
        cluster.time().complain(fmt::format("copies differ: shard {} on {} and on {}, {}", shard,
                                            primary.name(), holder->name(),
                                            first_difference(model, copy)));
    }
    all.merge(model.documents);
  }
  return all;
}

void check_release(simulated_cluster& cluster, const std::string& index) {
  const std::string folder = "/data/indices/" + cluster.newest_state()->find(index)->uuid;
  cluster.any().expect("DELETE", "/" + index);
  std::string left;
  const auto is_released = [&] {
    return std::ranges::all_of(
        cluster, [&](simulated_node& node) { return (left = leftovers(node, folder)).empty(); });
  };
  if (!cluster.time().poll_until(is_released, 10s))
    cluster.time().complain(left);
}

}  // namespace troupe
