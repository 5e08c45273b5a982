#include "actors/runtime/peer_table.hpp"

#include "actors/runtime/node_link.hpp"
#include "actors/runtime/stand_in.hpp"

namespace troupe {

std::shared_ptr<node_link> peer_table::way::current() {
  const std::lock_guard lock{mutex};
  return link;
}

void peer_table::name_self(std::string_view node_id) {
  find_or_add(node_id).path->is_self = true;
  const std::lock_guard lock{mutex_};
  self_ = &*peers_.find(node_id);
}

void peer_table::set_link(std::string_view node_id, std::shared_ptr<node_link> link) {
  way& path = *find_or_add(node_id).path;
  const std::lock_guard lock{path.mutex};
  path.link.swap(link);
}

caf::strong_actor_ptr peer_table::address_of(std::string_view node_id) {
  return find_or_add(node_id).address;
}

bool peer_table::is_linked(std::string_view node_id) {
  way& path = *find_or_add(node_id).path;
  if (path.is_self)
    return true;
  const auto link = path.current();
  return link && !link->is_broken();
}

const peer_table::peer& peer_table::find_or_add(std::string_view node_id) {
  if (const auto* const self = self_.load(); self != nullptr && self->first == node_id)
    return self->second;
  const std::lock_guard lock{mutex_};
  if (const auto known = peers_.find(node_id); known != peers_.end())
    return known->second;
  auto path = std::make_shared<way>();
  auto forward = [path, routes = routes_, name = std::string{node_id}](
                     caf::mailbox_element_ptr mail, caf::execution_unit* loop) {
    if (path->is_self)
      routes->deliver(std::move(mail), 0, loop);
    else if (const auto link = path->current())
      link->send(std::move(mail), name);
    else
      refuse_request(mail->sender, mail->mid, no_link_to(name));
  };
  return peers_.emplace(node_id, peer{std::move(path), stand_in::make(system_, std::move(forward))})
      .first->second;
}

}  // namespace troupe
