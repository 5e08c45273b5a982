#include "actors/cluster/remote_clusters.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "actors/cluster/names.hpp"
#include "actors/runtime/network/host_port.hpp"
#include "engine/base/split.hpp"
#include "engine/base/wildcard.hpp"

namespace troupe {
namespace {

constexpr std::string_view key_prefix = "cluster.remote.";
constexpr std::string_view seeds_suffix = ".seeds";
constexpr std::size_t max_seeds = 100;

using part_map = std::map<std::string_view, cluster_part>;

void add_item(cluster_part& part, std::string_view item) {
  part.indices += part.indices.empty() ? "" : ",";
  part.indices += item;
}

std::vector<const remote_cluster*> named(std::string_view pattern,
                                         const std::vector<remote_cluster>& known) {
  std::vector<const remote_cluster*> found;
  for (const remote_cluster& cluster : known)
    if (matches_wildcard(pattern, cluster.name))
      found.push_back(&cluster);
  if (found.empty() && !is_pattern(pattern))
    throw error{{"no_such_remote_cluster_exception", 404}, "no such remote cluster: [{}]", pattern};
  return found;
}

void exclude(part_map& parts, const std::vector<const remote_cluster*>& clusters,
             std::string_view item) {
  if (item.substr(item.find(':') + 1) != "*")
    throw error{errors::illegal_argument,
                "To exclude a cluster you must specify the '*' wildcard for the index expression, "
                "but found: [{}]",
                item};
  std::size_t removed = 0;
  for (const remote_cluster* cluster : clusters)
    removed += parts.erase(cluster->name);
  if (removed == 0 && !is_pattern(item.substr(0, item.find(':'))))
    throw error{errors::illegal_argument, "[{}] excludes a cluster that is not included before it",
                item};
}

}  // namespace

std::vector<remote_cluster> remote_clusters_in(const settings& cluster) {
  const settings remotes = cluster.under(key_prefix);
  std::vector<remote_cluster> found;
  for (const std::string& name : remotes.group_names())
    if (auto seeds = remotes.list(name + ".seeds"); !seeds.empty())
      found.push_back({name, std::move(seeds), remotes.boolean(name + ".skip_unavailable", false)});
  return found;
}

void check_seeds(const settings& source, std::string_view key) {
  const std::string_view name =
      key.substr(key_prefix.size(), key.size() - key_prefix.size() - seeds_suffix.size());
  const auto is_fit = [](unsigned char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '-';
  };
  if (name.empty() || name.starts_with('-') || !std::ranges::all_of(name, is_fit))
    throw error{errors::illegal_argument,
                "the name of a remote cluster is made of letters, digits, [_] and [-], and does "
                "not begin with [-]: [{}]",
                name};
  const std::vector<std::string> seeds = source.list(key);
  if (seeds.size() > max_seeds)
    throw error{errors::illegal_argument, "[{}] takes at most [{}] addresses", key, max_seeds};
  for (const std::string& seed : seeds)
    std::ignore = host_port::parse(seed);
}

std::vector<cluster_part> split_by_cluster(std::string_view expression,
                                           const std::vector<remote_cluster>& known) {
  part_map parts;
  bool has_excluded = false;
  for (const std::string_view item : split_list(expression)) {
    if (!names_other_clusters(item)) {
      add_item(parts[""], item);
      continue;
    }
    std::string_view indices = item;
    const std::string_view pattern = take_until(':', indices);
    if (indices.empty())
      throw invalid_index_name(item, "must name an index after the cluster");
    if (pattern.starts_with('-')) {
      exclude(parts, named(pattern.substr(1), known), item);
      has_excluded = true;
      continue;
    }
    for (const remote_cluster* cluster : named(pattern, known)) {
      cluster_part& part = parts[cluster->name];
      part.cluster = cluster->name;
      part.skip_unavailable = cluster->skip_unavailable;
      add_item(part, indices);
    }
  }
  if (parts.empty() && has_excluded)
    throw error{errors::illegal_argument, "[{}] excludes every cluster that it includes",
                expression};
  std::vector<cluster_part> ordered;
  for (auto& [name, part] : parts)
    ordered.push_back(std::move(part));
  return ordered;
}

}  // namespace troupe
