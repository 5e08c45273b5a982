#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

#include "actors/gateway/request_reader.hpp"
#include "actors/gateway/rest_api.hpp"

namespace troupe {

/// One client's connection. It answers requests one at a time, and goes on reading meanwhile, which
/// is how it learns that the client has hung up. Call it only on its socket's loop.
class http_connection : public std::enable_shared_from_this<http_connection> {
public:
  using socket_type = boost::asio::basic_stream_socket<boost::asio::ip::tcp,
                                                       boost::asio::io_context::executor_type>;

  /// How often to call `tick`.
  static constexpr std::chrono::seconds tick_period{15};

  http_connection(socket_type socket, const rest_api& api, std::shared_ptr<body_budget> budget);

  [[nodiscard]] socket_type::executor_type loop() noexcept { return socket_.get_executor(); }

  void start(job on_close);
  /// Closes a connection that has been idle or stalled for too long. Counting ticks spares each
  /// request a timer.
  void tick();
  /// Closes after the answer that is under way, or now if there is none.
  void finish();
  void close();

private:
  enum class phase : std::uint8_t {
    receiving,
    answering,
    sending,
    /// The last answer is sent. Closing with input unread would reset the connection, and the
    /// client might never see that answer.
    discarding,
    closed,
  };

  void advance();
  bool parse_input();
  void dispatch();
  void receive();
  void received(const boost::system::error_code& failure, std::size_t bytes, bool into_body);
  void respond(http_response response);
  void send();
  void sent();

  socket_type socket_;
  const rest_api& api_;
  std::shared_ptr<body_budget> budget_;
  request_reader reader_;
  job on_close_;
  phase phase_ = phase::receiving;
  unsigned quiet_ticks_ = 0;

  std::vector<char> input_;
  std::size_t input_begin_ = 0;
  std::size_t input_end_ = 0;
  bool reading_ = false;
  bool input_ended_ = false;
  bool advancing_ = false;

  std::weak_ptr<pending_request> pending_;
  bool keep_alive_ = true;
  bool wants_body_ = true;
  std::string head_;
  std::string body_;
  std::size_t bytes_sent_ = 0;
};

}  // namespace troupe
