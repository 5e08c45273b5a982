#include "actors/cli/node.hpp"

#include "actors/gateway/endpoints.hpp"
#include "actors/search/search_service.hpp"
#include "actors/shard/shard_directory.hpp"
#include "actors/shard/shard_host.hpp"

namespace troupe {

struct node::assembly {
  assembly(node_context given_context, node_identity given_identity)
      : context(std::move(given_context)), identity(std::move(given_identity)) {}

  node_context context;
  node_identity identity;
  cluster_service cluster{context};
  shard_directory shards;
  search_service search{context, cluster, shards};
  services parts{context, identity, cluster, shards, search};
  rest_api api{parts, all_routes()};
};

node::node(node_context context, node_identity identity)
    : assembly_(std::make_unique<assembly>(std::move(context), std::move(identity))) {}

node::~node() = default;

void node::start(callback<done> next) {
  assembly& own = *assembly_;
  own.cluster.start({spawn_shard_host(own.context, own.cluster, own.shards)}, std::move(next));
}

void node::stop(callback<done> next) {
  assembly_->search.stop();
  assembly_->cluster.stop(std::move(next));
}

const services& node::parts() const noexcept {
  return assembly_->parts;
}

const rest_api& node::api() const noexcept {
  return assembly_->api;
}

}  // namespace troupe
