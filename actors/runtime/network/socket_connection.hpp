#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>

#include "actors/runtime/network/basp_session.hpp"
#include "actors/runtime/network/host_port.hpp"
#include "actors/runtime/transport.hpp"

namespace troupe {

/// Null for plain TCP, which stays on loopback.
using tls_context_ptr = std::shared_ptr<boost::asio::ssl::context>;

/// A socket, perhaps under TLS, that carries a BASP session. It lives on one event loop, where its
/// listener is called. Any thread may call.
class socket_connection : public std::enable_shared_from_this<socket_connection> {
public:
  using tcp = boost::asio::ip::tcp;

  /// For resolving, connecting and both handshakes.
  static constexpr std::chrono::seconds opening_patience{3};
  /// Far above a link's window, so only a peer that confirms what it has not read gets there.
  static constexpr std::size_t backlog_limit = std::size_t{32} << 20;

  socket_connection(caf::actor_system& system, tcp::socket socket, tls_context_ptr tls);

  /// Call one of these, once. The connection that `next` gets is closed when it is dropped.
  void dial(host_port address, callback<connection_ptr> next);
  void answer(callback<connection_ptr> next);

  void listen(connection_listener listener);
  void send(const caf::message& frame);
  void close();

private:
  using error_code = boost::system::error_code;

  /// Makes an Asio handler that runs `step(result...)`, unless anything has failed or then does.
  template <class Step>
  [[nodiscard]] auto then(Step step);
  template <class Step>
  void on_loop(Step step);

  void set_deadline();
  void resolve();
  void connect(std::vector<tcp::endpoint> endpoints);
  void secure();
  void greet();
  void read();
  void digest_handshake();
  void digest();
  void start_flushing();
  void flush();
  [[nodiscard]] std::string describe(const error_code& failure);
  void fail(const std::string& why);

  caf::actor_system& system_;
  tcp::socket socket_;
  tls_context_ptr tls_context_;
  std::optional<boost::asio::ssl::stream<tcp::socket&>> tls_;
  tcp::resolver resolver_{socket_.get_executor()};
  boost::asio::steady_timer deadline_{socket_.get_executor()};
  std::optional<host_port> dialled_;
  callback<connection_ptr> on_open_;
  connection_listener listener_;
  bool is_closed_ = false;

  std::vector<char> input_;
  std::string_view undigested_;
  std::vector<char> writing_;

  /// Guards the session's output and these three.
  std::mutex send_mutex_;
  bool is_flushing_ = false;
  bool takes_frames_ = true;
  bool is_closing_ = false;
  std::optional<basp_session> session_;
};

}  // namespace troupe
