#pragma once

#include <caf/actor_cast.hpp>
#include <caf/actor_control_block.hpp>
#include <caf/message.hpp>
#include <caf/type_erased_tuple.hpp>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

#include "actors/runtime/node_context.hpp"
#include "engine/base/error.hpp"

namespace caf {
class actor_system_config;
}

namespace troupe {

class transport;

namespace errors {
/// There is no link to the node, so the request was not sent.
inline constexpr error_kind not_linked{"node_not_connected_exception", 503};
/// The link was lost before the answer came. The request may have been carried out.
inline constexpr error_kind link_lost{"node_disconnected_exception", 503};
}  // namespace errors

/// Numbers a node's links in the order they were made. Messages from the node itself have 0.
using link_id = std::uint64_t;

struct link_end {
  std::string cluster_uuid;
  std::string node_id;
  /// Drawn anew each time that the node starts.
  std::uint64_t run = 0;
  /// Empty for a node that cannot be dialled.
  std::string address;
};

struct link_event {
  link_id link;
  link_end other;
  /// False when the link has been lost.
  bool is_made;
  /// The newest version of the protocol that both ends speak.
  std::uint32_t version = 0;
};

enum class link_policy : std::uint8_t {
  /// Within a cluster: only the lower node id dials, and other clusters are refused.
  mesh,
  /// To other clusters: dials every peer. A peer's `node_id` is only this side's name for it.
  dial,
  /// From other clusters: takes any connection that the transport trusts. Such a peer only gets
  /// answers, so `to` does not reach it.
  answer,
};

inline constexpr std::chrono::milliseconds heartbeat_interval{300};
/// A link that has been silent for this long is lost.
inline constexpr std::chrono::milliseconds link_patience{1500};

/// A node's links to others, and the way to their actors. Any thread may call.
///
/// Messages to one node arrive in order and at most once. Once a newer link from a node delivers,
/// an older one never does. Every request is answered: by its receiver, or with `not_linked`,
/// `link_lost` or, if too much waits to be sent, `errors::rejected`. Listeners hear of a link
/// before its first message, and of its loss after its last and before its requests fail.
/// A message that crosses nodes is one value of a registered type.
class links {
public:
  /// Without a `network` only the node itself can be reached. The arguments must outlive the links.
  links(const node_context& context, transport* network, link_policy policy = link_policy::mesh);
  ~links();

  /// Before `start`: has `find(const Message&, link_id)` name the actor that gets each `Message`
  /// sent to this node. It must be quick, and what it throws is the answer.
  template <class Message, class Find>
  void route(Find find) {
    add_route(typeid(Message), [find](const caf::type_erased_tuple& content, link_id from) {
      return caf::actor_cast<caf::strong_actor_ptr>(find(content.get_as<Message>(0), from));
    });
  }
  /// Before `start`. Listeners are called one event at a time, and must be quick.
  void subscribe(std::function<void(const link_event&)> listener);

  void start(link_end self);
  /// Closes every link, and ends the actors that kept them. Listeners hear nothing more.
  void stop();

  /// Keeps a link to each of these, and to no other that it had been given.
  void set_peers(std::vector<link_end> peers);

  /// Stands for whichever actor of that node its routes name. It outlasts the node's links. For
  /// this node, the routes are followed at once and nothing is copied.
  template <class Handle>
  [[nodiscard]] Handle to(std::string_view node_id) const {
    return caf::actor_cast<Handle>(proxy_of(node_id));
  }
  /// Always true of this node.
  [[nodiscard]] bool is_linked(std::string_view node_id) const;

private:
  using finder = std::function<caf::strong_actor_ptr(const caf::type_erased_tuple&, link_id)>;
  struct parts;

  void add_route(const std::type_info& type, finder find);
  [[nodiscard]] caf::strong_actor_ptr proxy_of(std::string_view node_id) const;

  std::shared_ptr<parts> parts_;
};

/// Registers what links themselves send, and `done`.
void add_link_messages(caf::actor_system_config& config);

}  // namespace troupe
