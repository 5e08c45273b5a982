#include "actors/cluster/cluster_service.hpp"

#include "actors/cluster/metadata_actor.hpp"
#include "actors/runtime/actor.hpp"

namespace troupe {
namespace {

using change_builder = message_builder<schema::MetadataChange>;

callback<message<schema::MetadataChanged>> ignoring_value(callback<done> next) {
  return [next = std::move(next)](const outcome<message<schema::MetadataChanged>>& result) mutable {
    next(result.ok() ? outcome<done>{done{}} : result.failure());
  };
}

}  // namespace

struct cluster_service::parts {
  std::atomic<state_ptr> published{std::make_shared<const cluster_state>()};
  metadata_actor actor;
};

cluster_service::cluster_service(const node_context& context, std::string cluster_name, member self,
                                 metadata_store* shared, links& peers)
    : parts_(std::make_unique<parts>()) {
  parts_->actor = spawn_metadata_actor(
      {context, std::move(cluster_name), std::move(self), shared, peers, parts_->published});
}

cluster_service::~cluster_service() = default;

void cluster_service::start(const load_metadata& request, callback<done> next) const {
  ask(parts_->actor, request, std::move(next));
}

void cluster_service::stop(callback<done> next) const {
  ask(parts_->actor, stop_metadata{}, std::move(next));
}

state_ptr cluster_service::state() const {
  return parts_->published.load();
}

void cluster_service::change(message<schema::MetadataChange> request,
                             callback<message<schema::MetadataChanged>> next) const {
  ask(parts_->actor, std::move(request), std::move(next));
}

void cluster_service::auto_create_index(std::string_view name, callback<done> next) const {
  change_builder request;
  request->setTarget(std::string{name});
  request->setAutoCreateIndex();
  request->getActiveShards().setCount(1);
  change(std::move(request).finish(), ignoring_value(std::move(next)));
}

void cluster_service::add_dynamic_mapping(std::string_view index_uuid, std::string_view update,
                                          callback<done> next) const {
  change_builder request;
  request->setTarget(std::string{index_uuid});
  request->setBody(std::string{update});
  request->setDynamicMapping();
  request->setWaitMillis(0);
  change(std::move(request).finish(), ignoring_value(std::move(next)));
}

void cluster_service::report(copy_report news, callback<done> next) const {
  ask(parts_->actor, report_copy{std::make_shared<const copy_report>(std::move(news))},
      std::move(next));
}

void cluster_service::rebuild(bool is_forced, callback<metadata_rebuilt> next) const {
  ask(parts_->actor, rebuild_metadata{is_forced}, std::move(next));
}

void cluster_service::await(std::function<bool(const cluster_state&)> condition,
                            std::chrono::nanoseconds timeout, callback<bool> next) const {
  ask(parts_->actor, await_state{std::move(condition), timeout}, std::move(next));
}

}  // namespace troupe
