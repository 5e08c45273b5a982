#include "actors/runtime/network/socket_connection.hpp"

#include <boost/asio/connect.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>

#include "actors/runtime/links.hpp"
#include "actors/runtime/log.hpp"
#include "actors/runtime/network/tls.hpp"

namespace troupe {
namespace {

namespace asio = boost::asio;

constexpr std::size_t read_bytes = std::size_t{64} << 10;

/// What others hold. Pending reads keep the socket alive, so it cannot close itself when dropped.
class connection_handle final : public connection {
public:
  explicit connection_handle(std::shared_ptr<socket_connection> inner) : inner_(std::move(inner)) {}
  ~connection_handle() override { inner_->close(); }

  void listen(connection_listener listener) override { inner_->listen(std::move(listener)); }
  void send(caf::message frame) override { inner_->send(frame); }
  void close() override { inner_->close(); }

private:
  std::shared_ptr<socket_connection> inner_;
};

}  // namespace

socket_connection::socket_connection(caf::actor_system& system, tcp::socket socket,
                                     tls_context_ptr tls)
    : system_(system), socket_(std::move(socket)), tls_context_(std::move(tls)) {}

template <class Step>
auto socket_connection::then(Step step) {
  return [self = shared_from_this(), step = std::move(step)](const error_code& failure,
                                                             auto... result) mutable -> void {
    if (self->is_closed_)
      return;
    if (failure)
      self->fail(self->describe(failure));
    else if (const auto tried = attempt([&] { step(std::move(result)...); }); !tried.ok())
      self->fail(tried.failure().reason());
  };
}

template <class Step>
void socket_connection::on_loop(Step step) {
  asio::post(socket_.get_executor(),
             [handler = then(std::move(step))]() mutable { handler(error_code{}); });
}

// Opening.

void socket_connection::dial(host_port address, callback<connection_ptr> next) {
  dialled_ = std::move(address);
  on_open_ = std::move(next);
  on_loop([this] {
    set_deadline();
    resolve();
  });
}

void socket_connection::answer(callback<connection_ptr> next) {
  on_open_ = std::move(next);
  on_loop([this] {
    set_deadline();
    secure();
  });
}

void socket_connection::set_deadline() {
  deadline_.expires_after(opening_patience);
  deadline_.async_wait([self = shared_from_this()](const error_code& /*cancelled*/) {
    if (self->on_open_)
      self->fail(fmt::format("no answer came in {} s", opening_patience.count()));
  });
}

void socket_connection::resolve() {
  if (is_ip_address(dialled_->host))
    return connect({{asio::ip::make_address(dialled_->host), dialled_->port}});
  resolver_.async_resolve(dialled_->host, std::to_string(dialled_->port),
                          tcp::resolver::numeric_service,
                          then([this](const tcp::resolver::results_type& found) {
                            connect({found.begin(), found.end()});
                          }));
}

void socket_connection::connect(std::vector<tcp::endpoint> endpoints) {
  if (!tls_context_) {
    std::erase_if(endpoints, [](const tcp::endpoint& at) { return !at.address().is_loopback(); });
    if (endpoints.empty())
      return fail("an address that is not on loopback needs TLS");
  }
  asio::async_connect(socket_, endpoints,
                      then([this](const tcp::endpoint& /*reached*/) { secure(); }));
}

void socket_connection::secure() {
  socket_.set_option(tcp::no_delay{true});
  if (!tls_context_)
    return greet();
  tls_.emplace(socket_, *tls_context_);
  if (dialled_)
    expect_host(tls_->native_handle(), dialled_->host);
  tls_->async_handshake(dialled_ ? asio::ssl::stream_base::client : asio::ssl::stream_base::server,
                        then([this] { greet(); }));
}

void socket_connection::greet() {
  session_.emplace(system_, dialled_.has_value(),
                   [this](caf::message frame) { listener_.on_frame(std::move(frame)); });
  input_.resize(read_bytes);
  start_flushing();
  read();
}

// Receiving.

void socket_connection::listen(connection_listener listener) {
  asio::post(socket_.get_executor(), [self = shared_from_this(), listener = std::move(listener)] {
    if (self->is_closed_)
      return listener.on_closed();
    self->listener_ = listener;
    self->then([&self] { self->digest(); })(error_code{});
  });
}

void socket_connection::read() {
  auto handler = then([this](std::size_t size) {
    undigested_ = {input_.data(), size};
    on_open_ ? digest_handshake() : digest();
  });
  if (tls_)
    tls_->async_read_some(asio::buffer(input_), std::move(handler));
  else
    socket_.async_read_some(asio::buffer(input_), std::move(handler));
}

/// What follows the handshake stays unread until somebody listens.
void socket_connection::digest_handshake() {
  while (!undigested_.empty() && !session_->is_open())
    undigested_.remove_prefix(session_->read(undigested_));
  if (!session_->is_open())
    return read();
  deadline_.cancel();
  start_flushing();
  std::exchange(on_open_,
                nullptr)(connection_ptr{std::make_shared<connection_handle>(shared_from_this())});
}

void socket_connection::digest() {
  try {
    while (!undigested_.empty())
      undigested_.remove_prefix(session_->read(undigested_));
  } catch (const error& violation) {
    log_warning(fmt::format("closing a node's connection: {}", violation.reason()));
    throw;
  }
  read();
}

// Sending.

void socket_connection::send(const caf::message& frame) {
  std::unique_lock lock{send_mutex_};
  if (!takes_frames_)
    return;
  session_->write(frame);
  takes_frames_ = session_->output().size() <= backlog_limit;
  if (!takes_frames_)
    on_loop([this] { fail("the other end does not read"); });
  lock.unlock();
  start_flushing();
}

/// Whatever the actors send in one turn leaves in one write.
void socket_connection::start_flushing() {
  const std::lock_guard lock{send_mutex_};
  if (!std::exchange(is_flushing_, true))
    on_loop([this] { flush(); });
}

void socket_connection::flush() {
  // A buffer that a burst has grown is let go once only small frames follow.
  if (writing_.size() < read_bytes && writing_.capacity() > 4 * read_bytes)
    writing_ = std::vector<char>{};
  {
    const std::lock_guard lock{send_mutex_};
    is_flushing_ = !session_->output().empty();
    if (!is_flushing_)
      return;
    writing_.clear();
    writing_.swap(session_->output());
  }
  auto handler = then([this](std::size_t /*written*/) { flush(); });
  if (tls_)
    asio::async_write(*tls_, asio::buffer(writing_), std::move(handler));
  else
    asio::async_write(socket_, asio::buffer(writing_), std::move(handler));
}

// Ending.

void socket_connection::close() {
  const std::lock_guard lock{send_mutex_};
  takes_frames_ = false;
  if (!std::exchange(is_closing_, true))
    on_loop([this] { fail("it was closed"); });
}

std::string socket_connection::describe(const error_code& failure) {
  if (const std::string_view fault = tls_ ? certificate_fault(tls_->native_handle()) : "";
      !fault.empty())
    return fmt::format("its certificate is refused: {}", fault);
  if (failure == asio::error::eof || failure == asio::ssl::error::stream_truncated)
    return "the other end hung up";
  return failure.message();
}

void socket_connection::fail(const std::string& why) {
  if (std::exchange(is_closed_, true))
    return;
  {
    const std::lock_guard lock{send_mutex_};
    takes_frames_ = false;
    is_closing_ = true;
  }
  error_code ignored;
  socket_.close(ignored);
  resolver_.cancel();
  deadline_.cancel();
  if (on_open_)
    std::exchange(on_open_, nullptr)(error{errors::not_linked, why});
  else if (listener_.on_closed)
    std::exchange(listener_, {}).on_closed();
}

}  // namespace troupe
