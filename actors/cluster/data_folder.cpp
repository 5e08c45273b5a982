#include "actors/cluster/data_folder.hpp"

#include <algorithm>

#include "actors/cluster/state_decoder.hpp"

namespace troupe {
namespace {

/// A member must remember the last run that reached the store, however many followed that did not.
constexpr std::size_t remembered_runs = 1000;

void check_is_complete(const node_context& context, const store_contents& contents,
                       const folder_owner& owner) {
  if (contents.contains(keys::cluster)) {
    if (owner.node_id.empty())
      throw error(errors::corrupt_index, "[{}/metadata/node] is missing", context.data_path);
    return;
  }
  const std::string shards = context.data_path + "/indices";
  if (context.storage.exists(shards) && !context.storage.list(shards).empty())
    throw error(errors::corrupt_index, "[{}] holds indices, but their metadata is missing", shards);
}

void check_membership(const node_context& context, const folder_owner& owner,
                      const std::string& cluster_name, bool is_clustered) {
  if (!is_clustered)
    throw error(errors::illegal_argument,
                "the data folder [{}] belongs to a member of cluster [{}]; start it with --etcd",
                context.data_path, owner.cluster_name);
  if (owner.cluster_name != cluster_name)
    throw error(errors::illegal_argument,
                "the data folder [{}] belongs to cluster [{}], and cannot join cluster [{}]",
                context.data_path, owner.cluster_name, cluster_name);
}

}  // namespace

opened_folder open_data_folder(const node_context& context, const std::string& cluster_name,
                               bool is_clustered) {
  auto folder = std::make_shared<metadata_folder>(context.storage, context.data_path + "/metadata");
  folder_owner owner = folder->read_owner();
  check_is_complete(context, folder->contents(), owner);
  if (owner.is_founding || folder->contents().contains(keys::revision))
    check_membership(context, owner, cluster_name, is_clustered);

  const bool is_new = owner.node_id.empty();
  if (is_new)
    owner.node_id = context.random_uuid();
  const std::uint64_t run = std::max<std::uint64_t>(context.random(), 1);
  if (is_clustered) {
    owner.cluster_name = cluster_name;
    if (owner.runs.size() >= remembered_runs)
      owner.runs.erase(owner.runs.begin());
    owner.runs.push_back(run);
  }
  if (is_new || is_clustered)
    folder->write_owner(owner);

  cluster_state blank;
  blank.set_origin({{owner.node_id, run}, is_clustered, 0});
  auto state = std::make_shared<const cluster_state>(state_after(blank, folder->contents()));
  return {std::move(folder), std::move(owner), std::move(state)};
}

}  // namespace troupe
