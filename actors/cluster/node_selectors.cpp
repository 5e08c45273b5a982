#include "actors/cluster/node_selectors.hpp"

#include <optional>

#include "actors/cluster/names.hpp"
#include "engine/base/split.hpp"
#include "engine/base/wildcard.hpp"

namespace troupe {
namespace {

/// Nothing if there is no such role. Any node may allocate, and any takes writes.
std::optional<bool> has_role(const member& node, std::string_view role) {
  if (role == "data")
    return node.holds_data;
  if (role == "coordinating_only")
    return !node.holds_data;
  if (role == "master" || role == "cluster_manager" || role == "ingest")
    return true;
  return std::nullopt;
}

bool is_named(const cluster_state& state, const member& node, std::string_view selector) {
  if (selector == "_local")
    return node.id == state.own_id();
  if (selector == "_master" || selector == "_cluster_manager")
    return node.id == state.allocation().holder.id;
  if (std::string_view zone = selector; take_until(':', zone) == "zone" && !zone.empty())
    return !node.zone.empty() && matches_wildcard(zone, node.zone);
  return selector == "_all" || selector == node.id || matches_wildcard(selector, node.name) ||
         matches_wildcard(selector, host_of(node));
}

bool is_selected(const cluster_state& state, const member& node,
                 const std::vector<std::string_view>& selectors) {
  bool selected = selectors.empty();
  for (const std::string_view selector : selectors) {
    std::string_view value = selector;
    const std::optional<bool> in_role = has_role(node, take_until(':', value));
    if (!in_role || (value != "true" && value != "false"))
      selected = selected || is_named(state, node, selector);
    else if (*in_role)
      selected = value == "true";
  }
  return selected;
}

}  // namespace

std::vector<member_ptr> select_nodes(const cluster_state& state, std::string_view selectors) {
  const std::vector<std::string_view> items = split_list(selectors);
  std::vector<member_ptr> selected;
  for (const member_ptr& node : state.members())
    if (is_selected(state, *node, items))
      selected.push_back(node);
  return selected;
}

std::string_view host_of(const member& node) noexcept {
  const std::string_view address =
      node.transport_address.empty() ? node.http_address : node.transport_address;
  const std::string_view host = address.substr(0, address.rfind(':'));
  return host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
}

}  // namespace troupe
