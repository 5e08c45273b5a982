#include "tests/harness/simulated_network.hpp"

#include <caf/actor_system.hpp>
#include <caf/binary_deserializer.hpp>
#include <caf/binary_serializer.hpp>
#include <caf/to_string.hpp>
#include <deque>

#include "actors/runtime/transport.hpp"
#include "actors/runtime/wire.hpp"
#include "schema/link.capnp.h"

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr error_kind unreachable{"connect_transport_exception", 503};
constexpr virtual_time dial_patience = 2s;

}  // namespace

std::string_view outgoing_frame::type() const {
  const auto& frame = content.get_as<wire<schema::LinkFrame>>(0);
  if (!frame->isPiece())
    return frame->isHello() ? "hello" : "heartbeat";
  const auto piece = frame->getPiece();
  if (!piece.getIsLast())
    return "piece";
  if (piece.getKind() == schema::LinkFrame::Kind::FAILURE)
    return "failure";
  return piece.getType().size() != 0 ? as_view(piece.getType()) : "nothing";
}

/// One end of a connection, and the packets that are on their way to it.
class simulated_network::endpoint final : public connection,
                                          public std::enable_shared_from_this<endpoint> {
public:
  endpoint(simulated_network& network, std::shared_ptr<process> owner, caf::actor_system& system,
           const std::string& peer_host)
      : network_(network),
        owner_(std::move(owner)),
        system_(system),
        peer_host_(peer_host),
        way_in_(network.route_of(peer_host, owner_->name())) {}

  /// The two ends keep each other alive until both have closed.
  static void join(const std::shared_ptr<endpoint>& one, const std::shared_ptr<endpoint>& other) {
    one->peer_ = other;
    other->peer_ = one;
    one->network_.endpoints_.insert(one->network_.endpoints_.end(), {one, other});
  }

  [[nodiscard]] const process& owner() const noexcept { return *owner_; }
  [[nodiscard]] const std::string& peer_host() const noexcept { return peer_host_; }

  void listen(connection_listener listener) override {
    if (!is_open_)
      return;
    listener_ = std::make_shared<connection_listener>(std::move(listener));
    wake_after(1us);
  }

  void send(caf::message frame) override {
    if (!is_open_ || !owner_->is_alive())
      return;
    outgoing_frame outgoing{owner_->name(), peer_host_, frame, *peer_};
    if (network_.watcher_)
      network_.watcher_(outgoing);
    if (outgoing.is_dropped)
      return;
    std::vector<char> bytes;
    caf::binary_serializer out{system_, bytes};
    if (const caf::error failure = out(frame)) {
      time().complain(
          fmt::format("{} cannot be sent: {}", caf::to_string(frame), system_.render(failure)));
      return;
    }
    if (time().traces(trace_level::traffic) && outgoing.type() != "heartbeat")
      time().trace(owner_->name(), fmt::format("sends {} to {}", outgoing.type(), peer_host_));
    network_.count(outgoing.type(), bytes.size());
    peer_->expect(std::move(bytes));
  }

  void close() override { shut(true); }

  void shut(bool tells_peer) {
    if (!std::exchange(is_open_, false))
      return;
    const auto self = shared_from_this();
    const auto listener = std::move(listener_);
    packets_.clear();
    if (!peer_->is_open_) {
      std::exchange(peer_, nullptr)->peer_ = nullptr;
      return;
    }
    if (peer_->way_in_.is_cut || !owner_->is_alive())
      peer_->lose_tail();
    if (tells_peer)
      peer_->expect_end();
  }

  void reset() {
    lose_tail();
    expect_end();
  }

  void retransmit(virtual_time lateness) {
    if (!way_in_.is_cut || packets_.empty())
      return;
    const virtual_time wait = time().luck().between(0ms, lateness);
    packets_.front().due = time().now() + wait;
    wake_after(wait);
  }

private:
  struct packet {
    virtual_time due;
    /// Empty for the end of the stream.
    std::vector<char> bytes;
  };

  [[nodiscard]] timeline& time() const noexcept { return network_.time_; }

  void expect(std::vector<char> bytes) {
    if (!is_open_) {
      if (!way_in_.is_cut && !network_.without_power_.contains(owner_->name()))
        peer_->expect_end();
    } else if (!is_ending_) {
      // A gigabyte a second.
      const virtual_time wait = network_.latency(way_in_) + virtual_time{bytes.size()};
      packets_.push_back({time().now() + wait, std::move(bytes)});
      wake_after(wait);
    }
  }

  void expect_end() {
    if (!is_open_)
      return;
    expect({});
    is_ending_ = true;
  }

  /// Some of what has not arrived had not left the sender either.
  void lose_tail() {
    if (is_ending_)
      return;
    std::size_t arrived = 0;
    while (!way_in_.is_cut && arrived < packets_.size() && packets_[arrived].due <= time().now())
      ++arrived;
    if (time().luck().one_in(2))
      packets_.resize(arrived + time().luck().below(packets_.size() - arrived + 1));
  }

  void wake_after(virtual_time wait) {
    owner_->after(lane::network, wait, [self = shared_from_this()] { self->receive(); });
  }

  void receive() {
    while (listener_ && !way_in_.is_cut && !packets_.empty() &&
           packets_.front().due <= time().now()) {
      const auto listener = listener_;
      const std::vector<char> bytes = std::move(packets_.front().bytes);
      packets_.pop_front();
      if (bytes.empty()) {
        shut(true);
        listener->on_closed();
        return;
      }
      caf::message frame;
      caf::binary_deserializer in{system_, bytes};
      if (const caf::error failure = in(frame))
        time().complain(fmt::format("a frame cannot be read: {}", system_.render(failure)));
      else
        listener->on_frame(std::move(frame));
    }
  }

  simulated_network& network_;
  std::shared_ptr<process> owner_;
  caf::actor_system& system_;
  std::string peer_host_;
  const route& way_in_;
  std::shared_ptr<endpoint> peer_;
  std::shared_ptr<connection_listener> listener_;
  std::deque<packet> packets_;
  bool is_open_ = true;
  bool is_ending_ = false;
};

/// A node's hold on an endpoint. Dropping it closes the connection.
class simulated_network::socket final : public connection {
public:
  explicit socket(std::shared_ptr<endpoint> end) : end_(std::move(end)) {}
  ~socket() override {
    if (end_->owner().is_alive())
      end_->close();
  }

  void listen(connection_listener listener) override { end_->listen(std::move(listener)); }
  void send(caf::message frame) override { end_->send(std::move(frame)); }
  void close() override {
    if (end_->owner().is_alive())
      end_->close();
  }

private:
  std::shared_ptr<endpoint> end_;
};

class simulated_network::port_transport final : public transport {
public:
  port_transport(simulated_network& network, std::shared_ptr<process> owner,
                 caf::actor_system& system, std::uint16_t port)
      : network_(network),
        owner_(std::move(owner)),
        system_(system),
        address_(port != 0 ? fmt::format("{}:{}", owner_->name(), port) : "") {
    network_.without_power_.erase(owner_->name());
  }
  ~port_transport() override { network_.ports_.erase(address_); }

  [[nodiscard]] std::string address() const override { return address_; }

  void accept(std::function<void(connection_ptr)> on_connection) override {
    on_connection_ = std::move(on_connection);
    network_.ports_[address_] = this;
  }

  void dial(const std::string& address, callback<connection_ptr> next) override {
    if (!owner_->is_alive())
      return;
    const auto answer = [&](virtual_time wait, outcome<connection_ptr> result) {
      owner_->after(lane::network, wait,
                    [next = std::move(next), result = std::move(result)]() mutable {
                      next(std::move(result));
                    });
    };
    const std::string host = address.substr(0, address.rfind(':'));
    const route& there = network_.route_of(owner_->name(), host);
    const route& back = network_.route_of(host, owner_->name());
    const virtual_time round_trip = network_.latency(there) + network_.latency(back);
    const auto found = network_.ports_.find(address);
    if (there.is_cut || back.is_cut || network_.without_power_.contains(host) ||
        round_trip > dial_patience)
      answer(dial_patience, error{unreachable, "cannot reach [{}]: timed out", address});
    else if (found == network_.ports_.end())
      answer(round_trip, error{unreachable, "cannot reach [{}]: connection refused", address});
    else
      answer(round_trip, connect_to(*found->second, round_trip));
  }

private:
  connection_ptr connect_to(port_transport& far, virtual_time wait) {
    const auto near_end = std::make_shared<endpoint>(network_, owner_, system_, far.owner_->name());
    const auto far_end =
        std::make_shared<endpoint>(network_, far.owner_, far.system_, owner_->name());
    endpoint::join(near_end, far_end);
    far.owner_->after(lane::network, wait, [&far, accepted = std::make_shared<socket>(far_end)] {
      far.on_connection_(accepted);
    });
    return std::make_shared<socket>(near_end);
  }

  simulated_network& network_;
  std::shared_ptr<process> owner_;
  caf::actor_system& system_;
  std::string address_;
  std::function<void(connection_ptr)> on_connection_;
};

std::unique_ptr<transport> simulated_network::open(std::shared_ptr<process> owner,
                                                   caf::actor_system& system, std::uint16_t port) {
  return std::make_unique<port_transport>(*this, std::move(owner), system, port);
}

void simulated_network::close_all_of(const process& owner, bool has_power) {
  if (!has_power)
    without_power_.insert(owner.name());
  for (const auto& end : endpoints())
    if (&end->owner() == &owner)
      end->shut(has_power);
}

void simulated_network::cut(const std::string& from, const std::string& to) {
  time_.trace("network", fmt::format("cut from {} to {}", from, to));
  route_of(from, to).is_cut = true;
}

void simulated_network::delay(const std::string& from, const std::string& to, virtual_time extra) {
  time_.trace("network", fmt::format("{} ms slower from {} to {}", extra / 1ms, from, to));
  route_of(from, to).delay = extra;
}

void simulated_network::reset(const std::string& one, const std::string& other) {
  time_.trace("network", fmt::format("reset between {} and {}", one, other));
  for (const auto& end : endpoints())
    if (std::minmax(end->owner().name(), end->peer_host()) == std::minmax(one, other))
      end->reset();
}

void simulated_network::heal(virtual_time lateness) {
  time_.trace("network", "healed");
  for (const auto& end : endpoints())
    end->retransmit(lateness);
  for (auto& way : routes_)
    way.second = {};
}

void simulated_network::count(std::string_view type, std::size_t bytes) {
  auto found = traffic_.find(type);
  if (found == traffic_.end())
    found = traffic_.emplace(type, traffic_count{}).first;
  found->second.add(bytes);
}

simulated_network::route& simulated_network::route_of(const std::string& from,
                                                      const std::string& to) {
  return routes_[{from, to}];
}

virtual_time simulated_network::latency(const route& way) {
  dice& luck = time_.luck();
  return way.delay + luck.between(50us, luck.one_in(100) ? 5ms : 300us);
}

std::vector<std::shared_ptr<simulated_network::endpoint>> simulated_network::endpoints() {
  std::erase_if(endpoints_, [](const auto& end) { return end.expired(); });
  std::vector<std::shared_ptr<endpoint>> living;
  living.reserve(endpoints_.size());
  for (const auto& end : endpoints_)
    living.push_back(end.lock());
  return living;
}

}  // namespace troupe
