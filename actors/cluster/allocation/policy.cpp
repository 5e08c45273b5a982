#include "actors/cluster/allocation/policy.hpp"

#include <algorithm>

#include "actors/cluster/node_selectors.hpp"
#include "engine/base/split.hpp"
#include "engine/base/wildcard.hpp"

namespace troupe::allocation {
namespace {

constexpr std::int64_t default_recoveries = 2;

copy_kinds read_kinds(const settings& values, std::string_view key, copy_kinds fallback) {
  const std::string_view text = values.text(key);
  if (text.empty())
    return fallback;
  return {.primaries = text == "all" || text.ends_with("primaries"),
          .replicas = text == "all" || text == "replicas"};
}

std::int64_t read_limit(const settings& values, std::string_view key) {
  return values.integer(key, values.integer("cluster.routing.allocation.node_concurrent_recoveries",
                                            default_recoveries));
}

std::string_view attribute_of(const member& node, std::string_view name) {
  if (name == "_id")
    return node.id;
  if (name == "_name")
    return node.name;
  return name == "zone" ? node.zone : host_of(node);
}

}  // namespace

node_filter::node_filter(const settings& values, std::string_view prefix) {
  const std::string stem = std::string{prefix} + ".routing.allocation.";
  for (auto at = values.entries().lower_bound(stem);
       at != values.entries().end() && at->first.starts_with(stem); ++at) {
    std::string_view attribute = std::string_view{at->first}.substr(stem.size());
    const std::string_view kind = take_until('.', attribute);
    if (attribute != "_id" && attribute != "_name" && attribute != "_ip" && attribute != "_host" &&
        attribute != "zone")
      continue;
    rule found{at->first, std::string{attribute}, values.list(at->first)};
    std::erase(found.patterns, "");
    if (found.patterns.empty())
      continue;
    if (kind == "require")
      required_.push_back(std::move(found));
    else if (kind == "include")
      included_.push_back(std::move(found));
    else if (kind == "exclude")
      excluded_.push_back(std::move(found));
  }
}

bool node_filter::rule::matches(const member& node) const {
  const std::string_view value = attribute_of(node, attribute);
  return !value.empty() && std::ranges::any_of(patterns, [value](const std::string& pattern) {
    return matches_wildcard(pattern, value);
  });
}

std::string_view node_filter::objection_to(const member& node) const {
  const auto matches = [&node](const rule& each) { return each.matches(node); };
  if (const auto unmet = std::ranges::find_if_not(required_, matches); unmet != required_.end())
    return unmet->key;
  if (!included_.empty() && std::ranges::none_of(included_, matches))
    return included_.front().key;
  if (const auto met = std::ranges::find_if(excluded_, matches); met != excluded_.end())
    return met->key;
  return {};
}

cluster_policy::cluster_policy(const settings& values)
    : may_place(read_kinds(values, "cluster.routing.allocation.enable", {})),
      may_balance(read_kinds(values, "cluster.routing.rebalance.enable", {})),
      filter(values, "cluster"),
      max_incoming(
          read_limit(values, "cluster.routing.allocation.node_concurrent_incoming_recoveries")),
      max_outgoing(
          read_limit(values, "cluster.routing.allocation.node_concurrent_outgoing_recoveries")),
      max_moves(values.integer("cluster.routing.allocation.cluster_concurrent_rebalance", -1)) {}

index_policy::index_policy(const settings& values, const cluster_policy& cluster)
    : may_place(read_kinds(values, "index.routing.allocation.enable", cluster.may_place)),
      may_balance(read_kinds(values, "index.routing.rebalance.enable", cluster.may_balance)),
      filter(values, "index"),
      patience(
          values.duration("index.unassigned.node_left.delayed_timeout", std::chrono::minutes{1})) {}

}  // namespace troupe::allocation
