#include "actors/search/remote/remote_links.hpp"

#include <algorithm>

#include "actors/search/remote/locating.hpp"
#include "actors/search/remote/locator.hpp"
#include "engine/base/split.hpp"

namespace troupe {
namespace {

std::vector<remote_cluster> declared_in(const cluster_state& state) {
  return remote_clusters_in(state.globals().settings);
}

}  // namespace

bool remote_links::remote::is_seed(std::string_view address) const {
  return std::ranges::find(declared.seeds, address) != declared.seeds.end();
}

remote_links::remote_links(const node_context& node, const cluster_service& cluster,
                           transport* network)
    : node_(node), cluster_(cluster), links_(node, network, link_policy::dial) {
  links_.subscribe([this](const link_event& event) { on_link(event); });
}

void remote_links::start(link_end self) {
  links_.start(std::move(self));
  watch_settings();
}

void remote_links::stop() {
  {
    const std::scoped_lock lock{mutex_};
    is_stopped_ = true;
  }
  links_.stop();
}

std::string remote_links::peer_name(std::string_view cluster, std::string_view address) {
  return fmt::format("{}@{}", cluster, address);
}

remote_links::reach remote_links::reach_of(std::string_view cluster) {
  const std::scoped_lock lock{mutex_};
  adopt_settings();  // A search may come before the news of the change that it relies on.
  reach found;
  const auto known = remotes_.find(cluster);
  if (known == remotes_.end() || is_stopped_)
    return found;
  const auto now = node_.now();
  for (const auto& [address, since] : known->second.dialled) {
    std::string peer = peer_name(cluster, address);
    if (links_.is_linked(peer))
      found.linked.insert(
          known->second.is_seed(address) ? found.linked.begin() : found.linked.end(),
          std::move(peer));
    else if (now < since + dial_patience)
      found.is_dialling = true;
  }
  return found;
}

void remote_links::learn(std::string_view cluster, std::string_view peer,
                         schema::LocateResult::Reader answer) {
  std::vector<std::string> nodes;
  for (const auto node : answer.getNodes())
    nodes.emplace_back(as_view(node.getAddress()));
  std::ranges::sort(nodes);
  const std::string_view uuid = as_view(answer.getClusterUuid());
  const std::string_view address = peer.substr(cluster.size() + 1);

  const std::scoped_lock lock{mutex_};
  const auto known = remotes_.find(cluster);
  // An address that was only learnt may have passed to another cluster since.
  if (known == remotes_.end() || (!known->second.is_seed(address) && known->second.uuid != uuid))
    throw error{errors::not_linked, "the node at [{}] is not of the remote cluster [{}]", address,
                cluster};
  known->second.uuid = uuid;
  if (known->second.nodes == nodes)
    return;
  known->second.nodes = std::move(nodes);
  update_peers();
}

std::vector<remote_status> remote_links::statuses() {
  const std::scoped_lock lock{mutex_};
  adopt_settings();
  std::vector<remote_status> all;
  for (const auto& entry : remotes_) {
    const auto count_linked = [&](const std::vector<std::string>& addresses) {
      return std::ranges::count_if(addresses, [&](const std::string& address) {
        return links_.is_linked(peer_name(entry.first, address));
      });
    };
    // A seed is also one of the nodes, perhaps under another name.
    const remote& known = entry.second;
    const auto linked = std::max(count_linked(known.nodes), count_linked(known.declared.seeds));
    all.push_back({known.declared, static_cast<std::size_t>(linked)});
  }
  return all;
}

void remote_links::watch_settings() {
  std::unique_lock lock{mutex_};
  if (is_stopped_)
    return;
  adopt_settings();
  auto has_changed = [seen = declared_](const cluster_state& state) {
    return declared_in(state) != seen;
  };
  lock.unlock();
  cluster_.await(std::move(has_changed), std::chrono::nanoseconds::max(),
                 [this](const outcome<bool>& changed) {
                   if (changed.ok())
                     watch_settings();
                 });
}

/// Asks a seed for its cluster's nodes, so that it is not the only way in.
void remote_links::on_link(const link_event& event) {
  if (!event.is_made)
    return;
  std::string_view address = event.other.node_id;
  const std::string_view name = take_until('@', address);
  for (const remote_cluster& declared : declared_in(*cluster_.state()))
    if (declared.name == name && std::ranges::count(declared.seeds, address) > 0)
      locate_in_remotes(node_, *this, {{declared.name, locate_request({}, {}, {}, {})}},
                        std::nullopt, [](const auto& /*scopes*/) {});
}

void remote_links::adopt_settings() {
  std::vector<remote_cluster> declared = declared_in(*cluster_.state());
  if (declared == declared_)
    return;
  declared_ = std::move(declared);
  auto before = std::exchange(remotes_, {});
  for (const remote_cluster& each : declared_) {
    remote& kept = remotes_[each.name];
    if (const auto old = before.find(each.name);
        old != before.end() && old->second.declared.seeds == each.seeds)
      kept = std::move(old->second);
    kept.declared = each;
  }
  update_peers();
}

void remote_links::update_peers() {
  const auto now = node_.now();
  std::vector<link_end> peers;
  for (auto& [name, known] : remotes_) {
    const auto before = std::exchange(known.dialled, {});
    for (const auto* addresses : {&known.declared.seeds, &known.nodes}) {
      for (const std::string& address : *addresses) {
        const auto old = before.find(address);
        if (known.dialled.emplace(address, old != before.end() ? old->second : now).second)
          peers.push_back({"", peer_name(name, address), 0, address});
      }
    }
  }
  links_.set_peers(std::move(peers));
}

}  // namespace troupe
