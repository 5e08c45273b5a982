#include "actors/gateway/http_connection.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <iterator>

#include <boost/asio/post.hpp>

#include "actors/runtime/outcome.hpp"
#include "actors/runtime/scheduler.hpp"

namespace troupe {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

constexpr std::size_t first_input_bytes = std::size_t{8} << 10;
constexpr std::size_t max_input_bytes = 2 * request_reader::max_head_bytes;

constexpr auto idle_ticks = std::chrono::minutes{30} / http_connection::tick_period;
constexpr auto stalled_ticks = std::chrono::minutes{1} / http_connection::tick_period;

}  // namespace

http_connection::http_connection(socket_type socket, const rest_api& api,
                                 std::shared_ptr<body_budget> budget)
    : socket_(std::move(socket)),
      api_(api),
      budget_(std::move(budget)),
      reader_(*budget_),
      input_(first_input_bytes) {}

void http_connection::start(job on_close) {
  on_close_ = std::move(on_close);
  error_code failure;
  socket_.set_option(asio::ip::tcp::no_delay{true}, failure);
  socket_.non_blocking(true, failure);
  failure ? close() : receive();
}

void http_connection::tick() {
  const bool idle = phase_ == phase::receiving && input_begin_ == input_end_ && !reader_.has_head();
  if (phase_ != phase::answering && ++quiet_ticks_ > (idle ? idle_ticks : stalled_ticks))
    close();
}

void http_connection::finish() {
  keep_alive_ = false;
  if (phase_ != phase::answering && phase_ != phase::sending)
    close();
}

void http_connection::close() {
  if (std::exchange(phase_, phase::closed) == phase::closed)
    return;
  if (const auto abandoned = pending_.lock())
    abandoned->hang_up();
  error_code ignored;
  socket_.close(ignored);
  std::exchange(on_close_, nullptr)();
}

/// Handles the requests that have arrived, for as long as they are answered at once.
void http_connection::advance() {
  if (std::exchange(advancing_, true))
    return;
  while (phase_ == phase::receiving && parse_input())
    dispatch();
  advancing_ = false;
  if (input_ended_ && (phase_ == phase::receiving || phase_ == phase::discarding))
    close();
  else
    receive();
}

/// Returns whether a whole request is there.
bool http_connection::parse_input() {
  const auto step = attempt([this] {
    input_begin_ += reader_.read({input_.data() + input_begin_, input_end_ - input_begin_});
  });
  if (!step.ok()) {
    keep_alive_ = false;
    wants_body_ = true;
    std::ignore = reader_.take();
    respond(error_response(step.failure()));
    return false;
  }
  if (reader_.has_request())
    return true;
  if (reader_.take_expectation()) {
    head_ = "HTTP/1.1 100 Continue\r\n\r\n";
    send();
  }
  return false;
}

void http_connection::dispatch() {
  phase_ = phase::answering;
  keep_alive_ = reader_.keep_alive();
  http_request incoming = reader_.take();
  wants_body_ = incoming.method != "HEAD";
  pending_ = api_.handle(std::move(incoming), [self = shared_from_this(), home = current_loop()](
                                                  http_response response) mutable {
    if (current_loop() == home) {
      self->respond(std::move(response));
      return;
    }
    const auto loop = self->loop();
    asio::post(loop, [self = std::move(self), response = std::move(response)]() mutable {
      self->respond(std::move(response));
    });
  });
  run_woken_actors();
}

void http_connection::receive() {
  if (reading_ || input_ended_ || phase_ == phase::closed)
    return;
  if (phase_ == phase::discarding)
    input_begin_ = input_end_;
  const bool was_full = input_end_ == input_.size();
  input_end_ -= input_begin_;
  std::memmove(input_.data(), input_.data() + std::exchange(input_begin_, 0), input_end_);
  if (was_full)
    input_.resize(max_input_bytes);

  const std::span<char> gap = input_end_ == 0 ? reader_.body_gap() : std::span<char>{};
  const std::span<char> room = gap.empty() ? std::span{input_}.subspan(input_end_) : gap;
  if (room.empty())
    return;  // The client is far ahead of its answers.
  reading_ = true;
  socket_.async_read_some(asio::buffer(room.data(), room.size()),
                          [self = shared_from_this(), into_body = !gap.empty()](
                              const error_code& failure, std::size_t bytes) {
                            self->received(failure, bytes, into_body);
                          });
}

void http_connection::received(const error_code& failure, std::size_t bytes, bool into_body) {
  reading_ = false;
  // A head that trickles in does not count as progress.
  if (phase_ == phase::receiving && (reader_.has_head() || input_begin_ == input_end_))
    quiet_ticks_ = 0;
  if (into_body)
    reader_.filled(bytes);
  else
    input_end_ += bytes;
  if (failure) {
    input_ended_ = true;
    if (const auto abandoned = pending_.lock())
      abandoned->hang_up();
  }
  advance();
}

void http_connection::respond(http_response response) {
  if (phase_ == phase::closed)
    return;
  fmt::format_to(std::back_inserter(head_),
                 "HTTP/1.1 {} {}\r\n{}Content-Length: {}\r\nConnection: {}\r\n\r\n",
                 response.status, status_phrase(response.status), response.headers,
                 response.body.size(), keep_alive_ ? "keep-alive" : "close");
  if (wants_body_)
    body_ = std::move(response.body);
  send();
}

void http_connection::send() {
  phase_ = phase::sending;
  quiet_ticks_ = 0;
  const std::size_t head_sent = std::min(bytes_sent_, head_.size());
  const std::array<asio::const_buffer, 2> rest{asio::buffer(head_) + head_sent,
                                               asio::buffer(body_) + (bytes_sent_ - head_sent)};
  error_code failure;
  bytes_sent_ += socket_.write_some(rest, failure);
  if (failure && failure != asio::error::would_block) {
    close();
  } else if (bytes_sent_ == head_.size() + body_.size()) {
    sent();
  } else {
    socket_.async_wait(socket_type::wait_write, [self = shared_from_this()](const error_code& why) {
      why || self->phase_ == phase::closed ? self->close() : self->send();
    });
  }
}

void http_connection::sent() {
  head_.clear();
  std::string{}.swap(body_);
  bytes_sent_ = 0;
  phase_ = keep_alive_ ? phase::receiving : phase::discarding;
  if (!keep_alive_) {
    error_code ignored;
    socket_.shutdown(socket_type::shutdown_send, ignored);
  }
  advance();
}

}  // namespace troupe
