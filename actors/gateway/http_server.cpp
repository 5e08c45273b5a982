#include "actors/gateway/http_server.hpp"

#include <condition_variable>
#include <future>
#include <list>
#include <mutex>
#include <utility>

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include "actors/gateway/http_connection.hpp"
#include "actors/runtime/log.hpp"
#include "actors/runtime/scheduler.hpp"

namespace troupe {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

/// Accepts on one loop, and deals the connections out to all.
class http_server::listener : public std::enable_shared_from_this<listener> {
public:
  listener(caf::actor_system& system, std::uint16_t port, std::size_t body_budget_bytes)
      : system_(system),
        loop_(next_event_loop(system)),
        budget_(std::make_shared<body_budget>(body_budget_bytes)) {
    if (const error_code failure = bind({asio::ip::address_v4::loopback(), port}))
      throw error(errors::io, "cannot listen on port {}: {}", port, failure.message());
    port_ = doors_.front().acceptor.local_endpoint().port();
    // Some clients take `localhost` to mean only this, and some machines do not have it.
    std::ignore = bind({asio::ip::address_v6::loopback(), port_});
  }

  [[nodiscard]] std::uint16_t port() const noexcept { return port_; }

  void start(const rest_api& api) {
    api_ = &api;
    on_loop([this] {
      for (door& each : doors_)
        accept(each);
      schedule_tick();
    });
  }

  void stop_accepting() {
    on_loop([this] {
      stopped_ = true;
      ticker_.cancel();
      for (door& each : doors_) {
        each.acceptor.close();
        each.pause.cancel();
      }
    });
  }

  void tell_all(void (http_connection::*what)()) {
    const std::lock_guard lock{mutex_};
    for (const auto& connection : connections_)
      asio::post(connection->loop(), [connection, what] { ((*connection).*what)(); });
  }

  void wait_until_all_closed(std::chrono::milliseconds patience) {
    std::unique_lock lock{mutex_};
    closed_.wait_for(lock, patience, [this] { return connections_.empty(); });
  }

private:
  struct door {
    tcp::acceptor acceptor;
    asio::steady_timer pause;
  };

  error_code bind(const tcp::endpoint& address) {
    try {
      doors_.push_back({tcp::acceptor{loop_, address}, asio::steady_timer{loop_}});
      return {};
    } catch (const boost::system::system_error& failure) {
      return failure.code();
    }
  }

  template <class Work>
  void on_loop(Work work) {
    std::packaged_task<void()> task{std::move(work)};
    auto finished = task.get_future();
    asio::post(loop_, [task = std::move(task)]() mutable { task(); });
    finished.get();
  }

  void accept(door& at) {
    if (stopped_)
      return;
    at.acceptor.async_accept(next_event_loop(system_), [self = shared_from_this(), &at](
                                                           const error_code& failure,
                                                           http_connection::socket_type peer) {
      if (self->stopped_)
        return;
      if (!failure) {
        self->admit(std::move(peer));
        self->accept(at);
        return;
      }
      // Out of descriptors, most likely: trying again at once would spin.
      log_warning(fmt::format("cannot accept a connection: {}", failure.message()));
      at.pause.expires_after(std::chrono::milliseconds{250});
      at.pause.async_wait([self, &at](const error_code& /*cancelled*/) { self->accept(at); });
    });
  }

  void admit(http_connection::socket_type peer) {
    const auto connection = std::make_shared<http_connection>(std::move(peer), *api_, budget_);
    const std::lock_guard lock{mutex_};
    const auto place = connections_.insert(connections_.end(), connection);
    asio::post(connection->loop(), [self = shared_from_this(), connection, place] {
      connection->start([self, place] { self->forget(place); });
    });
  }

  void forget(std::list<std::shared_ptr<http_connection>>::iterator place) {
    const std::lock_guard lock{mutex_};
    connections_.erase(place);
    closed_.notify_all();
  }

  void schedule_tick() {
    ticker_.expires_after(http_connection::tick_period);
    ticker_.async_wait([self = shared_from_this()](const error_code& /*cancelled*/) {
      if (self->stopped_)
        return;
      self->tell_all(&http_connection::tick);
      self->schedule_tick();
    });
  }

  caf::actor_system& system_;
  asio::io_context& loop_;
  std::shared_ptr<body_budget> budget_;
  const rest_api* api_ = nullptr;
  std::list<door> doors_;
  std::uint16_t port_ = 0;
  asio::steady_timer ticker_{loop_};
  bool stopped_ = false;

  std::mutex mutex_;
  std::condition_variable closed_;
  std::list<std::shared_ptr<http_connection>> connections_;
};

http_server::http_server(caf::actor_system& system, std::uint16_t port,
                         std::size_t body_budget_bytes)
    : listener_(std::make_shared<listener>(system, port, body_budget_bytes)) {}

http_server::~http_server() {
  listener_->stop_accepting();
  listener_->tell_all(&http_connection::close);
  listener_->wait_until_all_closed(std::chrono::minutes{1});
}

std::uint16_t http_server::port() const noexcept {
  return listener_->port();
}

void http_server::start(const rest_api& api) {
  listener_->start(api);
}

void http_server::drain(std::chrono::milliseconds patience) {
  listener_->stop_accepting();
  listener_->tell_all(&http_connection::finish);
  listener_->wait_until_all_closed(patience);
}

}  // namespace troupe
