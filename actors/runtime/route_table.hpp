#pragma once

#include <caf/mailbox_element.hpp>
#include <functional>
#include <map>
#include <typeindex>

#include "actors/runtime/links.hpp"

namespace troupe {

/// Which of a node's actors gets each type of message. Any thread may deliver once it is filled.
class route_table {
public:
  using finder = std::function<caf::strong_actor_ptr(const caf::type_erased_tuple&, link_id)>;

  void add(const std::type_info& type, finder find);
  void clear() noexcept { finders_.clear(); }

  /// Hands `mail` to its actor, or answers with why there is none.
  void deliver(caf::mailbox_element_ptr mail, link_id from, caf::execution_unit* loop) const;

private:
  [[nodiscard]] caf::strong_actor_ptr find(const caf::type_erased_tuple& content,
                                           link_id from) const;

  std::map<std::type_index, finder> finders_;
};

/// Answers the request `id` of `asker` with `failure`. Does nothing if it is no request.
void refuse_request(const caf::strong_actor_ptr& asker, caf::message_id id, const error& failure);

}  // namespace troupe
