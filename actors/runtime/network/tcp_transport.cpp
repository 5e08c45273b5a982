#include "actors/runtime/network/tcp_transport.hpp"

#include <atomic>

#include <boost/asio/post.hpp>

#include "actors/runtime/log.hpp"
#include "actors/runtime/network/socket_connection.hpp"
#include "actors/runtime/scheduler.hpp"

namespace troupe {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using std::chrono::steady_clock;

/// Accepts on one loop, and deals the connections out to all.
class doorway : public std::enable_shared_from_this<doorway> {
public:
  doorway(caf::actor_system& system, const tcp::endpoint& at, tls_context_ptr tls)
      : system_(system), acceptor_(next_event_loop(system), at), tls_(std::move(tls)) {}

  [[nodiscard]] std::uint16_t port() const { return acceptor_.local_endpoint().port(); }

  void open(std::function<void(connection_ptr)> on_connection) {
    on_connection_ = std::move(on_connection);
    asio::post(acceptor_.get_executor(), [self = shared_from_this()] { self->accept(); });
  }

  void close() {
    asio::post(acceptor_.get_executor(), [self = shared_from_this()] {
      self->acceptor_.close();
      self->pause_.cancel();
    });
  }

private:
  /// Strangers can hold no more than this many sockets, and each only for a few seconds.
  static constexpr std::size_t most_handshakes = 256;

  void accept() {
    if (!acceptor_.is_open())
      return;
    if (handshakes_ >= most_handshakes)
      return accept_later();
    acceptor_.async_accept(
        asio::any_io_executor{next_event_loop(system_).get_executor()},
        [self = shared_from_this()](const error_code& failure, tcp::socket peer) {
          if (!failure) {
            self->admit(std::move(peer));
            self->accept();
          } else if (self->acceptor_.is_open()) {
            self->complain(fmt::format("cannot accept a node's connection: {}", failure.message()));
            self->accept_later();
          }
        });
  }

  void accept_later() {
    pause_.expires_after(std::chrono::milliseconds{50});
    pause_.async_wait(
        [self = shared_from_this()](const error_code& /*cancelled*/) { self->accept(); });
  }

  void admit(tcp::socket peer) {
    ++handshakes_;
    error_code ignored;
    const std::string from = peer.remote_endpoint(ignored).address().to_string();
    std::make_shared<socket_connection>(system_, std::move(peer), tls_)
        ->answer([self = shared_from_this(), from](outcome<connection_ptr> opened) {
          --self->handshakes_;
          if (opened.ok())
            self->on_connection_(std::move(opened.value()));
          else
            self->complain(
                fmt::format("refused a connection from {}: {}", from, opened.failure().reason()));
        });
  }

  /// Seldom, so that strangers cannot fill the log.
  void complain(const std::string& text) {
    const auto now = steady_clock::now();
    auto due = next_complaint_.load();
    if (now >= due && next_complaint_.compare_exchange_strong(due, now + std::chrono::seconds{10}))
      log_warning(text);
  }

  caf::actor_system& system_;
  tcp::acceptor acceptor_;
  asio::steady_timer pause_{acceptor_.get_executor()};
  tls_context_ptr tls_;
  std::function<void(connection_ptr)> on_connection_;
  std::atomic<std::size_t> handshakes_ = 0;
  std::atomic<steady_clock::time_point> next_complaint_{steady_clock::time_point::min()};
};

tcp::endpoint locate(const host_port& address) {
  if (is_ip_address(address.host))
    return {asio::ip::make_address(address.host), address.port};
  asio::io_context unused;
  error_code failure;
  const auto found = tcp::resolver{unused}.resolve(address.host, std::to_string(address.port),
                                                   tcp::resolver::numeric_service, failure);
  if (failure)
    throw error(errors::io, "cannot find the host [{}]: {}", address.host, failure.message());
  return found.begin()->endpoint();
}

class tcp_transport final : public transport {
public:
  tcp_transport(caf::actor_system& system, const tcp_options& options) : system_(system) {
    std::optional<tls_trust> trust;
    if (!options.tls.authorities.empty())
      tls_ = std::make_shared<asio::ssl::context>(trust.emplace(options.tls).share());
    if (!options.listen_at)
      return;
    const tcp::endpoint at = locate(*options.listen_at);
    if (at.address().is_unspecified() && options.advertised.empty())
      throw error(errors::illegal_argument, "others cannot dial [{}]: give an address to advertise",
                  options.listen_at->host);
    bind(at);
    const host_port told = options.advertised.empty()
                               ? host_port{options.listen_at->host, door_->port()}
                               : host_port::parse(options.advertised, door_->port());
    if (trust && !trust->is_certified_for(told.host))
      throw error(
          errors::illegal_argument,
          "the certificate [{}] does not name the host [{}], at which others dial this node",
          options.tls.certificate, told.host);
    if (!trust && !locate(told).address().is_loopback())
      throw needs_tls(told.host);
    address_ = told.text();
  }

  ~tcp_transport() override {
    if (door_)
      door_->close();
  }

  [[nodiscard]] std::string address() const override { return address_; }

  void accept(std::function<void(connection_ptr)> on_connection) override {
    if (door_)
      door_->open(std::move(on_connection));
  }

  void dial(const std::string& address, callback<connection_ptr> next) override {
    auto parsed = attempt([&] { return host_port::parse(address); });
    if (!parsed.ok())
      return next(parsed.failure());
    std::make_shared<socket_connection>(system_, tcp::socket{next_event_loop(system_)}, tls_)
        ->dial(std::move(parsed.value()), std::move(next));
  }

private:
  static error needs_tls(const std::string& host) {
    return {errors::illegal_argument,
            "[{}] is not on loopback, so links there need TLS: give an authority, a certificate "
            "and a key, which `troupe certs` makes",
            host};
  }

  void bind(const tcp::endpoint& at) {
    if (!tls_ && !at.address().is_loopback())
      throw needs_tls(at.address().to_string());
    try {
      door_ = std::make_shared<doorway>(system_, at, tls_);
    } catch (const boost::system::system_error& failure) {
      throw error(errors::io, "cannot listen for nodes on {}: {}",
                  host_port{at.address().to_string(), at.port()}.text(), failure.code().message());
    }
  }

  caf::actor_system& system_;
  tls_context_ptr tls_;
  std::shared_ptr<doorway> door_;
  std::string address_;
};

}  // namespace

std::unique_ptr<transport> make_tcp_transport(caf::actor_system& system,
                                              const tcp_options& options) {
  return std::make_unique<tcp_transport>(system, options);
}

}  // namespace troupe
