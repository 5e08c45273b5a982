#include "actors/cli/node.hpp"

#include "actors/gateway/endpoints.hpp"
#include "actors/jobs/figures.hpp"
#include "actors/protocol/figures.hpp"
#include "actors/protocol/metadata.hpp"
#include "actors/protocol/read_messages.hpp"
#include "actors/protocol/shard.hpp"
#include "actors/runtime/links.hpp"
#include "actors/runtime/transport.hpp"
#include "actors/search/copy_chooser.hpp"
#include "actors/search/get/get_service.hpp"
#include "actors/search/search_service.hpp"
#include "actors/shard/read_leases.hpp"
#include "actors/shard/shard_directory.hpp"
#include "actors/shard/shard_host.hpp"

namespace troupe {
namespace {

member introduce(const node_identity& identity, const node_outlets& outlets) {
  member self;
  self.name = identity.name;
  self.zone = identity.zone;
  self.transport_address = outlets.members != nullptr ? outlets.members->address() : "";
  self.http_address = identity.http_address;
  self.remote_address = outlets.from_remotes != nullptr ? outlets.from_remotes->address() : "";
  self.version = identity.reported_version;
  self.holds_data = identity.holds_data;
  return self;
}

}  // namespace

void add_node_messages(caf::actor_system_config& config) {
  add_link_messages(config);
  add_metadata_messages(config);
  add_read_messages(config);
  add_figures_messages(config);
  add_shard_messages(config);
}

struct node::assembly {
  assembly(node_context given_context, node_identity given_identity, node_outlets outlets)
      : context(std::move(given_context)), identity(std::move(given_identity)), outlets(outlets) {
    serve_figures(context, peers, shards);
  }

  node_context context;
  node_identity identity;
  node_outlets outlets;
  links peers{context, outlets.members};
  cluster_service cluster{context, identity.cluster_name, introduce(identity, outlets),
                          outlets.shared_store, peers};
  read_leases leases{context, peers, cluster};
  shard_directory shards;
  shard_host_actor host = spawn_shard_host(context, peers, cluster, leases, shards);
  copy_chooser chooser{context};
  get_service gets{context, peers, cluster, leases, shards, chooser};
  search_service search{
      context, peers, cluster, shards, chooser, gets, {outlets.to_remotes, outlets.from_remotes}};
  services parts{context, identity, peers, cluster, leases, shards, search, gets};
  rest_api api{parts, all_routes()};
};

node::node(node_context context, node_identity identity, node_outlets outlets)
    : assembly_(std::make_unique<assembly>(std::move(context), std::move(identity), outlets)) {}

node::~node() = default;

void node::start(callback<done> next) {
  assembly& own = *assembly_;
  own.cluster.start({own.host}, [&own, next = std::move(next)](outcome<done> started) mutable {
    if (started.ok())
      own.search.start();
    next(std::move(started));
  });
}

void node::stop(callback<done> next) {
  assembly& own = *assembly_;
  own.search.stop();
  own.peers.stop();  // First, so that the others fail over while this node's shards close.
  own.cluster.stop([&own, next = std::move(next)](outcome<done> stopped) mutable {
    own.leases.stop();
    next(std::move(stopped));
  });
}

const services& node::parts() const noexcept {
  return assembly_->parts;
}

const rest_api& node::api() const noexcept {
  return assembly_->api;
}

}  // namespace troupe
