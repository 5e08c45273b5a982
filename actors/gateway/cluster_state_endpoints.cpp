#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "actors/cluster/blocks.hpp"
#include "actors/gateway/cluster_rest.hpp"
#include "actors/gateway/endpoints.hpp"
#include "actors/gateway/metadata_rest.hpp"
#include "engine/mapping/mapping.hpp"

namespace troupe {
namespace {

constexpr auto state_metrics = std::to_array<std::string_view>(
    {"_all", "version", "master_node", "cluster_manager_node", "blocks", "nodes", "metadata",
     "routing_table", "routing_nodes", "customs"});

class state_writer {
public:
  state_writer(const cluster_state& state, const request& in, json_writer& out)
      : state_(state),
        metrics_(in.list("metrics")),
        indices_(indices_named_by(in, state)),
        flat_settings_(in.boolean("flat_settings", false)),
        out_(out) {
    for (const std::string& metric : metrics_) {
      if (std::ranges::find(state_metrics, metric) == state_metrics.end())
        throw error(errors::illegal_argument, "unknown metric [{}]; these are: [{}]", metric,
                    fmt::join(state_metrics, ", "));
    }
  }

  void write_members() {
    out_.key("cluster_uuid").string(state_.globals().cluster_uuid);
    if (is_selected(metrics_, "version")) {
      const std::uint64_t revision = state_.origin().revision;
      out_.key("version").integer(static_cast<std::int64_t>(revision));
      out_.key("state_uuid").string(fmt::format("{}-{}", state_.globals().cluster_uuid, revision));
    }
    if (is_selected(metrics_, "master_node") || is_selected(metrics_, "cluster_manager_node")) {
      out_.key("master_node").string(state_.allocation().holder.id);
      out_.key("cluster_manager_node").string(state_.allocation().holder.id);
    }
    write_section("blocks", &state_writer::write_all_blocks);
    write_section("nodes", &state_writer::write_nodes);
    write_section("metadata", &state_writer::write_metadata);
    write_section("routing_table", &state_writer::write_routing_table);
    write_section("routing_nodes", &state_writer::write_routing_nodes);
  }

private:
  void write_section(std::string_view name, void (state_writer::*write)()) {
    if (!is_selected(metrics_, name))
      return;
    out_.key(name).begin_object();
    (this->*write)();
    out_.end_object();
  }

  void write_all_blocks() {
    if (state_.globals().blocks != 0)
      write_blocks(out_.key("global"), state_.globals().blocks);
    if (std::ranges::none_of(indices_, &index_state::blocks))
      return;
    out_.key("indices").begin_object();
    for (const index_ptr& index : indices_) {
      if (index->blocks != 0)
        write_blocks(out_.key(index->name), index->blocks);
    }
    out_.end_object();
  }

  void write_nodes() {
    for (const member_ptr& node : present_nodes_named(state_, "")) {
      write_member(out_.key(node->id).begin_object(), *node);
      out_.key("ephemeral_id").string(std::to_string(node->run)).end_object();
    }
  }

  void write_metadata() {
    out_.key("cluster_uuid").string(state_.globals().cluster_uuid).key("indices").begin_object();
    for (const index_ptr& index : indices_) {
      // As the other ways to read them do not show them either.
      if (attempt([&] { check_blocks(state_, *index, index_access::metadata_read); }).ok())
        write_index(*index);
    }
    out_.end_object();
  }

  void write_index(const index_state& index) {
    out_.key(index.name).begin_object();
    out_.key("mapping_version").integer(static_cast<std::int64_t>(index.mapping_version));
    out_.key("routing_num_shards").integer(index.routing.routing_shards);
    out_.key("state").string(index.closed ? "close" : "open");
    write_settings(out_.key("settings"), index.settings, flat_settings_);
    out_.key("mappings").begin_object().key("_doc").raw(index.mapping->json()).end_object();
    out_.key("aliases").begin_array();
    for (const index_alias& alias : index.aliases)
      out_.string(alias.name);
    out_.end_array().key("primary_terms").begin_object();
    for (std::uint32_t shard = 0; shard < index.routing.shards; ++shard)
      out_.key(std::to_string(shard)).integer(state_.placement(index.uuid, shard).primary_term);
    out_.end_object().key("in_sync_allocations").begin_object();
    for (std::uint32_t shard = 0; shard < index.routing.shards; ++shard) {
      out_.key(std::to_string(shard)).begin_array();
      for (const shard_copy& copy : state_.placement(index.uuid, shard).copies) {
        if (copy.state == copy_state::in_sync)
          out_.string(allocation_id(copy));
      }
      out_.end_array();
    }
    out_.end_object().end_object();
  }

  void write_routing_table() {
    out_.key("indices").begin_object();
    for (const index_ptr& index : indices_) {
      out_.key(index->name).begin_object().key("shards").begin_object();
      for (std::uint32_t shard = 0; shard < index->routing.shards; ++shard)
        write_copies(std::to_string(shard), list_copies(state_, *index, shard));
      out_.end_object().end_object();
    }
    out_.end_object();
  }

  void write_routing_nodes() {
    std::map<std::string_view, std::vector<listed_copy>> by_node;
    for (const listed_copy& copy : list_copies(state_, indices_))
      by_node[copy.node == nullptr ? std::string_view{} : copy.node->id].push_back(copy);
    write_copies("unassigned", by_node[""]);
    out_.key("nodes").begin_object();
    for (const member_ptr& node : state_.members()) {
      if (by_node.contains(node->id) || (node->holds_data && is_present(state_, *node)))
        write_copies(node->id, by_node[node->id]);
    }
    out_.end_object();
  }

  void write_copies(std::string_view name, const std::vector<listed_copy>& copies) {
    out_.key(name).begin_array();
    for (const listed_copy& copy : copies)
      write_copy(out_, copy);
    out_.end_array();
  }

  const cluster_state& state_;
  std::vector<std::string> metrics_;
  std::vector<index_ptr> indices_;
  bool flat_settings_;
  json_writer& out_;
};

void get_state(const services& node, const request& /*in*/, const responder& out) {
  // With many shards it takes too long for an event loop.
  node.context.jobs.submit(job_kind::search, [&node, out, state = node.cluster.state()] {
    const auto step = attempt([&] {
      std::string body;
      json_writer json{body};
      json.begin_object().key("cluster_name").string(node.identity.cluster_name);
      state_writer{*state, out.asked(), json}.write_members();
      json.end_object();
      out.send(200, std::move(body));
    });
    if (!step.ok())
      out.fail(step.failure());
  });
}

}  // namespace

void add_cluster_state_routes(router& routes) {
  routes.add("GET", "/_cluster/state /_cluster/state/{metrics} /_cluster/state/{metrics}/{index}",
             get_state, {index_option_parameters, timeout_parameters, "local flat_settings"});
}

}  // namespace troupe
