#pragma once

#include <caf/fwd.hpp>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tests/harness/simulated_time.hpp"

namespace troupe {

class connection;
class transport;

struct traffic_count {
  std::uint64_t messages = 0;
  std::uint64_t bytes = 0;

  void add(std::uint64_t size) {
    ++messages;
    bytes += size;
  }
};

/// By `outgoing_frame::type`.
using traffic_by_type = std::map<std::string, traffic_count, std::less<>>;

/// A frame that is about to be sent.
struct outgoing_frame {
  /// The registered name of the message that it carries, or of which it is the last piece.
  /// Otherwise `heartbeat`, `hello`, `piece`, `failure` or, for an empty answer, `nothing`.
  [[nodiscard]] std::string_view type() const;

  const std::string& from;
  const std::string& to;
  caf::message& content;
  /// The other end: what is sent through it arrives as if from `to`.
  connection& far_end;
  bool is_dropped = false;
};

/// Connections as TCP gives them, between hosts that go by the names of their processes. Frames are
/// really serialised, and one that cannot be is a problem of the timeline.
class simulated_network {
public:
  explicit simulated_network(timeline& time) : time_(time) {}

  /// A transport at `<name of owner>:<port>`; with port 0 it only dials. `system` must last as long
  /// as `owner` is alive.
  [[nodiscard]] std::unique_ptr<transport> open(std::shared_ptr<process> owner,
                                                caf::actor_system& system, std::uint16_t port);
  /// Call when a process has ended. Its peers hear of that at once if its host still has power, and
  /// otherwise when they send to it after a restart.
  void close_all_of(const process& owner, bool has_power);

  /// Silently holds back all that goes one way, until a heal. Dials either way time out.
  void cut(const std::string& from, const std::string& to);
  /// Adds to the time that frames take one way.
  void delay(const std::string& from, const std::string& to, virtual_time extra);
  /// Breaks the connections between two hosts. Both hear of it.
  void reset(const std::string& one, const std::string& other);
  /// Ends all cuts and delays. What was held back turns up within `lateness`.
  void heal(virtual_time lateness = std::chrono::milliseconds{200});

  /// Shows `watcher` each frame, which it may change or drop.
  void intercept(std::function<void(outgoing_frame&)> watcher) { watcher_ = std::move(watcher); }

  /// All that has been sent.
  [[nodiscard]] const traffic_by_type& traffic() const noexcept { return traffic_; }

private:
  class endpoint;
  class socket;
  class port_transport;

  struct route {
    bool is_cut = false;
    virtual_time delay{};
  };

  void count(std::string_view type, std::size_t bytes);
  [[nodiscard]] route& route_of(const std::string& from, const std::string& to);
  [[nodiscard]] virtual_time latency(const route& way);
  [[nodiscard]] std::vector<std::shared_ptr<endpoint>> endpoints();

  timeline& time_;
  std::map<std::pair<std::string, std::string>, route> routes_;
  std::set<std::string> without_power_;
  std::map<std::string, port_transport*> ports_;
  std::vector<std::weak_ptr<endpoint>> endpoints_;
  std::function<void(outgoing_frame&)> watcher_;
  traffic_by_type traffic_;
};

}  // namespace troupe
