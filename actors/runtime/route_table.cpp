#include "actors/runtime/route_table.hpp"

#include <caf/make_message.hpp>

#include "actors/runtime/wire.hpp"

namespace troupe {

void route_table::add(const std::type_info& type, finder find) {
  finders_.insert_or_assign(type, std::move(find));
}

void route_table::deliver(caf::mailbox_element_ptr mail, link_id from,
                          caf::execution_unit* loop) const {
  auto receiver = attempt([&] { return find(mail->content(), from); });
  if (receiver.ok())
    receiver.value()->enqueue(std::move(mail), loop);
  else
    refuse_request(mail->sender, mail->mid, receiver.failure());
}

caf::strong_actor_ptr route_table::find(const caf::type_erased_tuple& content, link_id from) const {
  const std::type_info* const type = content.size() == 1 ? content.type(0).second : nullptr;
  const auto route = type != nullptr ? finders_.find(*type) : finders_.end();
  if (route == finders_.end())
    throw error{errors::illegal_argument, "the node takes no such message on this link"};
  caf::strong_actor_ptr receiver = route->second(content, from);
  if (!receiver)
    throw error{errors::unanswered, "the receiver of the request is not running"};
  return receiver;
}

void refuse_request(const caf::strong_actor_ptr& asker, caf::message_id id, const error& failure) {
  if (asker && id.is_request())
    asker->enqueue(nullptr, id.response_id(), caf::make_message(to_caf_error(failure)), nullptr);
}

}  // namespace troupe
