#include <string>
#include <utility>
#include <vector>

#include "actors/cluster/dated_names.hpp"
#include "actors/cluster/read_preference.hpp"
#include "actors/gateway/cluster_rest.hpp"
#include "actors/gateway/endpoints.hpp"
#include "actors/search/planning.hpp"
#include "engine/base/json_writer.hpp"

namespace troupe {
namespace {

void write_indices(json_writer& out, const search_scope& scope,
                   const std::vector<resolved_index>& resolved) {
  out.begin_object();
  for (std::size_t place = 0; place < scope.indices.size(); ++place) {
    out.key(scope.indices[place].name).begin_object();
    if (const auto& aliases = resolved[place].aliases; !aliases.empty()) {
      out.key("aliases").begin_array();
      for (const std::string_view alias : aliases)
        out.string(alias);
      out.end_array();
    }
    if (!scope.indices[place].alias_filter.empty())
      out.key("filter").raw(scope.indices[place].alias_filter);
    out.end_object();
  }
  out.end_object();
}

/// Writes the copies that the search could ask.
void write_shard(json_writer& out, const std::vector<listed_copy>& copies,
                 const search_scope& scope, const search_scope::shard& shard) {
  out.begin_array();
  for (const std::uint32_t node : shard.copies)
    for (const listed_copy& copy : copies)
      if (copy.node != nullptr && copy.node->id == scope.nodes[node].id)
        write_copy(out, copy);
  out.end_array();
}

void search_shards(const services& node, const request& in, const responder& out) {
  const state_ptr state = node.cluster.state();
  std::string names{in.text("index")};
  resolve_dated_names(names, node.context);
  const resolve_options options = in.index_options({.ignore_unavailable = true});
  const auto resolved = resolve_indices(*state, names, options);
  search_scope scope = locate_shards(
      *state, {names, options, in.text("routing"), read_preference::parse(in.text("preference"))});
  settle_slots(scope, {});

  std::string json;
  json_writer reply{json};
  reply.begin_object().key("nodes").begin_object();
  for (const search_scope::node& holder : scope.nodes) {
    write_member(reply.key(holder.id).begin_object(), *state->find_member(holder.id));
    reply.end_object();
  }
  write_indices(reply.end_object().key("indices"), scope, resolved);
  reply.key("shards").begin_array();
  for (const search_scope::shard& shard : scope.shards)
    write_shard(reply, list_copies(*state, *resolved[shard.index].index, shard.number), scope,
                shard);
  reply.end_array().end_object();
  out.send(200, std::move(json));
}

}  // namespace

void add_search_shards_routes(router& routes) {
  routes.add("GET POST", "/_search_shards /{index}/_search_shards", search_shards,
             {index_option_parameters, "local master_timeout preference routing"});
}

}  // namespace troupe
