#include "actors/search/remote/locating.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "actors/cluster/remote_clusters.hpp"
#include "actors/runtime/network/host_port.hpp"
#include "engine/index/store/shard_store.hpp"
#include "engine/phases/untrusted.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_remote_shards = 200'000;
constexpr std::size_t max_name_bytes = 300;

/// The places in an answer of the nodes that other clusters can reach, by id.
using place_map = std::map<std::string_view, std::uint32_t>;

place_map write_nodes(schema::LocateResult::Builder out, const cluster_state& state) {
  std::vector<const member*> listening;
  for (const member_ptr& node : state.members())
    if (!node->remote_address.empty() && state.is_up(node->id))
      listening.push_back(node.get());
  place_map places;
  auto nodes = out.initNodes(static_cast<unsigned>(listening.size()));
  for (unsigned i = 0; i < nodes.size(); ++i) {
    nodes[i].setId(as_data(listening[i]->id));
    nodes[i].setAddress(as_data(listening[i]->remote_address));
    places.emplace(listening[i]->id, i);
  }
  return places;
}

void write_shard(schema::LocateResult::Shard::Builder out, const search_scope& scope,
                 std::uint32_t slot, const place_map& places) {
  const search_scope::shard& shard = scope.shards[slot];
  std::vector<std::uint32_t> copies;
  std::uint32_t preferred = 0;
  for (std::uint32_t i = 0; i < shard.copies.size(); ++i) {
    if (const auto found = places.find(scope.nodes[shard.copies[i]].id); found != places.end()) {
      copies.push_back(found->second);
      preferred += i < shard.preferred ? 1 : 0;
    }
  }
  out.setIndex(shard.index);
  out.setNumber(shard.number);
  out.setCopies(kj::arrayPtr(std::as_const(copies).data(), copies.size()));
  out.setPreferred(preferred);
  if (shard.absence) {
    out.setAbsence(as_data(shard.absence->cause.reason()));
    out.setIsOpening(shard.absence->is_opening);
  } else if (copies.empty()) {
    out.setAbsence(
        as_data(fmt::format("shard [{}][{}] has no copy on a node that listens for other clusters",
                            scope.index_of(slot).name, shard.number)));
  }
}

search_scope locate_for_other(const cluster_state& state, schema::LocateRequest::Reader request) {
  const resolve_options options{.ignore_unavailable = request.getIgnoreUnavailable(),
                                .allow_no_indices = request.getAllowNoIndices(),
                                .expand_open = request.getExpandOpen(),
                                .expand_closed = request.getExpandClosed(),
                                .expand_hidden = request.getExpandHidden()};
  read_preference preference = read_preference::parse(as_view(request.getPreference()));
  if (preference.what == read_preference::kind::only_local)
    throw error{errors::illegal_argument, "[_only_local] rules out the shards of other clusters"};
  if (preference.what == read_preference::kind::local)
    preference.what = read_preference::kind::none;
  return locate_shards(
      state, {as_view(request.getIndices()), options, as_view(request.getRouting()), preference});
}

void check_shard(schema::LocateResult::Shard::Reader shard, schema::LocateResult::Reader answer) {
  const unsigned nodes = answer.getNodes().size();
  expect_sound(shard.getIndex() < answer.getIndices().size(), "index of a shard");
  expect_sound(shard.getCopies().size() <= nodes, "number of copies");
  for (const std::uint32_t node : shard.getCopies())
    expect_sound(node < nodes, "node of a copy");
}

}  // namespace

wire<schema::LocateRequest> locate_request(std::string_view indices, const resolve_options& options,
                                           std::string_view routing, std::string_view preference) {
  message_builder<schema::LocateRequest> request;
  request->setIndices(as_data(indices));
  request->setRouting(as_data(routing));
  request->setPreference(as_data(preference));
  request->setIgnoreUnavailable(options.ignore_unavailable);
  request->setAllowNoIndices(options.allow_no_indices);
  request->setExpandOpen(options.expand_open);
  request->setExpandClosed(options.expand_closed);
  request->setExpandHidden(options.expand_hidden);
  return std::move(request).finish();
}

wire<schema::LocateResult> answer_locate(const cluster_state& state,
                                         schema::LocateRequest::Reader request) {
  message_builder<schema::LocateResult> result{4096};
  result->setClusterUuid(as_data(state.globals().cluster_uuid));
  const place_map places = write_nodes(*result, state);
  if (request.getIndices().size() == 0)
    return std::move(result).finish();

  const search_scope scope = locate_for_other(state, request);
  result->setWantsGlobalStatistics(scope.wants_global_statistics);
  result->setHasBlockedIndex(scope.has_blocked_index);
  auto indices = result->initIndices(static_cast<unsigned>(scope.indices.size()));
  for (unsigned i = 0; i < indices.size(); ++i) {
    indices[i].setName(as_data(scope.indices[i].name));
    indices[i].setUuid(as_data(scope.indices[i].uuid));
    indices[i].setAliasFilter(as_data(scope.indices[i].alias_filter));
  }
  auto shards = result->initShards(static_cast<unsigned>(scope.shards.size()));
  for (unsigned slot = 0; slot < shards.size(); ++slot)
    write_shard(shards[slot], scope, slot, places);
  return std::move(result).finish();
}

void check_located(schema::LocateResult::Reader answer) {
  expect_sound(answer.getNodes().size() <= max_remote_nodes, "number of nodes");
  expect_sound(answer.getIndices().size() <= max_remote_shards &&
                   answer.getShards().size() <= max_remote_shards,
               "number of shards");
  for (const auto node : answer.getNodes()) {
    const std::string_view address = as_view(node.getAddress());
    expect_sound(node.getId().size() <= max_name_bytes && address.size() <= max_name_bytes &&
                     attempt([&] { return host_port::parse(address); }).ok(),
                 "node");
  }
  for (const auto index : answer.getIndices())
    expect_sound(
        index.getName().size() <= max_name_bytes && index.getUuid().size() <= max_name_bytes,
        "index");
  for (const auto shard : answer.getShards())
    check_shard(shard, answer);
}

search_scope read_located(schema::LocateResult::Reader answer, std::string_view cluster) {
  search_scope scope;
  scope.wants_global_statistics = answer.getWantsGlobalStatistics();
  scope.has_blocked_index = answer.getHasBlockedIndex();
  for (const auto node : answer.getNodes())
    scope.nodes.push_back({std::string{as_view(node.getId())}});
  for (const auto index : answer.getIndices())
    scope.indices.push_back({fmt::format("{}:{}", cluster, as_view(index.getName())),
                             std::string{as_view(index.getUuid())},
                             std::string{as_view(index.getAliasFilter())}});
  for (const auto shard : answer.getShards()) {
    search_scope::shard added{shard.getIndex(), shard.getNumber(), {}, shard.getPreferred()};
    for (const std::uint32_t node : shard.getCopies())
      added.copies.push_back(node);
    if (added.copies.empty())
      added.absence = std::make_shared<const search_scope::no_copy>(search_scope::no_copy{
          {errors::shard_unavailable, std::string{as_view(shard.getAbsence())}},
          shard.getIsOpening()});
    scope.shards.push_back(std::move(added));
  }
  return scope;
}

}  // namespace troupe
