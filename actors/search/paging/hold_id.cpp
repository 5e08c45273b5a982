#include "actors/search/paging/hold_id.hpp"

#include <absl/strings/escaping.h>

#include <algorithm>
#include <map>

#include "engine/phases/scroll_cursor.hpp"
#include "engine/phases/search_request.hpp"

namespace troupe {
namespace {

void write_clusters(schema::HoldId::Builder out, const search_scope& scope) {
  auto clusters = out.initClusters(static_cast<unsigned>(scope.clusters.size()));
  for (unsigned place = 0; place < clusters.size(); ++place) {
    clusters[place].setName(as_data(scope.clusters[place].name));
    clusters[place].setIndices(as_data(scope.clusters[place].indices));
    clusters[place].setSkipUnavailable(scope.clusters[place].skip_unavailable);
  }
}

/// Lists only the nodes and the indices that hold something.
void write_shards(schema::HoldId::Builder out, const search_scope& scope,
                  std::span<const held_copy> copies) {
  // From places in the scope to places in the id.
  std::map<std::uint32_t, std::uint32_t> nodes;
  std::map<std::uint32_t, std::uint32_t> indices;
  for (const held_copy& copy : copies) {
    nodes.emplace(copy.node, nodes.size());
    indices.emplace(scope.shards[copy.slot].index, indices.size());
  }
  auto listed_nodes = out.initNodes(static_cast<unsigned>(nodes.size()));
  for (const auto& [node, place] : nodes)
    listed_nodes[place].setId(as_data(scope.nodes[node].id));
  auto listed_indices = out.initIndices(static_cast<unsigned>(indices.size()));
  for (const auto& [number, place] : indices) {
    const search_scope::index& index = scope.indices[number];
    listed_indices[place].setName(as_data(index.name));
    listed_indices[place].setUuid(as_data(index.uuid));
    listed_indices[place].setCluster(index.cluster);
    if (out.getKind() == schema::HoldKind::POINT_IN_TIME)
      listed_indices[place].setAliasFilter(as_data(index.alias_filter));
  }
  auto shards = out.initShards(static_cast<unsigned>(copies.size()));
  for (unsigned place = 0; place < shards.size(); ++place) {
    const search_scope::shard& shard = scope.shards[copies[place].slot];
    const std::uint32_t node = nodes[copies[place].node];
    shards[place].setIndex(indices[shard.index]);
    shards[place].setNumber(static_cast<std::uint16_t>(shard.number));
    shards[place].setNode(static_cast<std::uint16_t>(node));
    listed_nodes[node].setCluster(scope.indices[shard.index].cluster);
  }
}

/// Also reads every pointer, so that nothing throws later.
bool is_well_formed(schema::HoldId::Reader id) {
  const unsigned clusters = std::max(id.getClusters().size(), 1U);
  const auto nodes = id.getNodes();
  const auto indices = id.getIndices();
  bool is_sound = id.getToken().size() > 0 &&
                  (id.getOutline().size() > 0) == (id.getKind() == schema::HoldKind::SCROLL);
  for (const auto cluster : id.getClusters())
    is_sound = is_sound && (cluster.getIndices().size() > 0 || cluster.getName().size() == 0);
  for (const auto node : nodes)
    is_sound = is_sound && node.getId().size() > 0 && node.getCluster() < clusters;
  for (const auto index : indices)
    is_sound = is_sound && index.getName().size() > 0 && index.getUuid().size() > 0 &&
               index.getCluster() < clusters;
  for (const auto shard : id.getShards())
    is_sound = is_sound && shard.getIndex() < indices.size() && shard.getNode() < nodes.size() &&
               indices[shard.getIndex()].getCluster() == nodes[shard.getNode()].getCluster();
  return is_sound;
}

}  // namespace

std::string write_hold_id(const search_plan& plan, std::span<const held_copy> copies,
                          std::int64_t created_millis) {
  const view_hold& hold = plan.hold.value();
  message_builder<schema::HoldId> id;
  id->setKind(hold.kind);
  id->setToken(as_data(hold.token));
  id->setCreatedMillis(created_millis);
  if (hold.is_scroll()) {
    id->setOutline(as_data(merge_outline(plan.search.request().hits)));
    id->setAllowsPartial(plan.options.allow_partial_results.value_or(false));
  } else {
    id->setWantsGlobalStatistics(plan.scope->wants_global_statistics);
  }
  write_clusters(*id, *plan.scope);
  write_shards(*id, *plan.scope, copies);
  return absl::WebSafeBase64Escape(flatten_message(id->asReader()));
}

hold_id read_hold_id(std::string_view text, schema::HoldKind kind) {
  auto read = attempt([&]() -> std::optional<hold_id> {
    std::string bytes;
    if (!absl::WebSafeBase64Unescape({text.data(), text.size()}, &bytes))
      return std::nullopt;
    auto id = message_cast<schema::HoldId>(unflatten_message(bytes));
    return id->getKind() == kind && is_well_formed(*id) ? std::optional{id} : std::nullopt;
  });
  if (!read.ok() || !read.value())
    throw error{errors::illegal_argument, "Cannot parse {} id",
                kind == schema::HoldKind::SCROLL ? "scroll" : "point in time"};
  return *read.value();
}

search_scope scope_of(schema::HoldId::Reader id) {
  const auto text = [](capnp::Data::Reader data) { return std::string{as_view(data)}; };
  search_scope scope;
  scope.wants_global_statistics = id.getWantsGlobalStatistics();
  for (const auto cluster : id.getClusters())
    scope.clusters.push_back(
        {text(cluster.getName()), text(cluster.getIndices()), cluster.getSkipUnavailable()});
  for (const auto node : id.getNodes())
    scope.nodes.push_back({text(node.getId())});
  for (const auto index : id.getIndices())
    scope.indices.push_back({text(index.getName()), text(index.getUuid()),
                             text(index.getAliasFilter()), index.getCluster()});
  for (const auto shard : id.getShards())
    scope.shards.push_back({shard.getIndex(), shard.getNumber(), {shard.getNode()}});
  return scope;
}

}  // namespace troupe
