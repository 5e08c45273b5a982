#pragma once

#include <caf/message.hpp>
#include <functional>
#include <memory>
#include <string>

#include "actors/runtime/outcome.hpp"

namespace troupe {

/// Hears one end of a connection. Calls come one at a time, on any thread, and must be quick.
struct connection_listener {
  std::function<void(caf::message)> on_frame;
  /// Called at most once, and last: the other end has closed, or the connection has broken.
  std::function<void()> on_closed;
};

/// An ordered pipe to another process. What arrives is a prefix of what was sent. It may fall
/// silent for ever without closing. Any thread may call.
class connection {
public:
  virtual ~connection() = default;

  /// Call once. Frames that came earlier are kept until then.
  virtual void listen(connection_listener listener) = 0;
  /// Every type in `frame` must be registered with the actor system.
  virtual void send(caf::message frame) = 0;
  /// Frees what was not yet sent. Safe to repeat.
  virtual void close() = 0;
};

using connection_ptr = std::shared_ptr<connection>;

/// The one door to other nodes, so that a test can stand in for the network. Any thread may call.
class transport {
public:
  virtual ~transport() = default;

  /// Where others reach this node, as `host:port`. Empty if it only dials.
  [[nodiscard]] virtual std::string address() const = 0;
  /// Hands over each connection that others make, on any thread. Call at most once.
  virtual void accept(std::function<void(connection_ptr)> on_connection) = 0;
  /// Always answers, within a few seconds.
  virtual void dial(const std::string& address, callback<connection_ptr> next) = 0;
};

}  // namespace troupe
