#include "actors/runtime/links.hpp"

#include <caf/actor_system_config.hpp>

#include "actors/runtime/link_keeper.hpp"

namespace troupe {

struct links::parts {
  explicit parts(caf::actor_system& system) : table(system, routes) {}

  std::shared_ptr<route_table> routes = std::make_shared<route_table>();
  peer_table table;
  std::vector<link_keeper::listener> listeners;
  /// Null without a network.
  std::shared_ptr<link_keeper> keeper;
};

links::links(const node_context& context, transport* network, link_policy policy)
    : parts_(std::make_shared<parts>(context.system)) {
  if (network != nullptr) {
    parts_->keeper =
        std::make_shared<link_keeper>(context, *network, policy, parts_->routes, parts_->table);
  }
}

links::~links() {
  stop();
  parts_->routes->clear();  // Handles from `to` may outlast what the routes refer to.
}

void links::add_route(const std::type_info& type, finder find) {
  parts_->routes->add(type, std::move(find));
}

void links::subscribe(std::function<void(const link_event&)> listener) {
  parts_->listeners.push_back(std::move(listener));
}

void links::start(link_end self) {
  parts_->table.name_self(self.node_id);
  if (parts_->keeper)
    parts_->keeper->start(std::move(self), std::move(parts_->listeners));
}

void links::stop() {
  if (parts_->keeper)
    parts_->keeper->stop();
}

void links::set_peers(std::vector<link_end> peers) {
  if (parts_->keeper)
    parts_->keeper->set_peers(std::move(peers));
}

bool links::is_linked(std::string_view node_id) const {
  return parts_->table.is_linked(node_id);
}

caf::strong_actor_ptr links::proxy_of(std::string_view node_id) const {
  return parts_->table.address_of(node_id);
}

void add_link_messages(caf::actor_system_config& config) {
  config.add_message_type<link_frame>("LinkFrame");
  config.add_message_type<done>("done");
}

}  // namespace troupe
