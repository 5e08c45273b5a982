#include "actors/cluster/etcd/etcd_client.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/this_coro.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "actors/runtime/network/host_port.hpp"
#include "actors/runtime/network/tls.hpp"

namespace troupe {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using asio::awaitable;
using boost::system::error_code;
using steady_clock = std::chrono::steady_clock;

constexpr std::uint16_t default_port = 2379;
constexpr std::size_t max_answer_bytes = std::size_t{512} << 20;
constexpr std::size_t max_idle_connections = 12;
/// Something on the way may silently drop a connection that is idle for longer.
constexpr std::chrono::seconds max_idle_time{30};

struct endpoint {
  std::string url;
  host_port address;
  bool uses_tls;
};

bool is_loopback(const std::string& host) {
  error_code not_an_address;
  const auto address = asio::ip::make_address(host, not_an_address);
  return not_an_address ? host == "localhost" : address.is_loopback();
}

endpoint parse_endpoint(const std::string& url) {
  std::string_view rest = url;
  const bool uses_tls = rest.starts_with("https://");
  if (!uses_tls && !rest.starts_with("http://"))
    throw error(errors::illegal_argument, "etcd's URL [{}] must begin with https:// or http://",
                url);
  rest.remove_prefix(rest.find("//") + 2);
  rest.remove_suffix(rest.ends_with('/') ? 1 : 0);
  if (rest.find_first_of("/@?#") != std::string_view::npos)
    throw error(errors::illegal_argument, "etcd's URL [{}] may hold only a host and a port", url);
  endpoint parsed{url, host_port::parse(rest, default_port), uses_tls};
  if (!uses_tls && !is_loopback(parsed.address.host))
    throw error(errors::illegal_argument,
                "etcd at [{}] is not on loopback, so its URL must begin with https://", url);
  return parsed;
}

asio::ssl::context make_trust(const etcd_options& options) {
  asio::ssl::context trust{asio::ssl::context::tls_client};
  SSL_CTX_set_min_proto_version(trust.native_handle(), TLS1_2_VERSION);
  trust.set_verify_mode(asio::ssl::verify_peer);
  // Without this, OpenSSL would wait for someone to type one.
  trust.set_password_callback([](std::size_t /*size*/, auto /*purpose*/) { return std::string{}; });
  error_code failure;
  const auto check = [&](std::string_view what, const std::string& path) {
    if (failure)
      throw error(errors::illegal_argument, "cannot use the {} [{}] for etcd: {}", what, path,
                  failure.message());
  };
  if (options.authority_path.empty())
    trust.set_default_verify_paths(failure);
  else
    trust.load_verify_file(options.authority_path, failure);
  check("authority", options.authority_path);
  if (!options.certificate_path.empty() || !options.key_path.empty()) {
    trust.use_certificate_chain_file(options.certificate_path, failure);
    check("certificate", options.certificate_path);
    trust.use_private_key_file(options.key_path, asio::ssl::context::pem, failure);
    check("key", options.key_path);
  }
  return trust;
}

}  // namespace

class etcd_client::connection {
public:
  explicit connection(const asio::any_io_executor& loop) : socket_(loop) {}

  void expire_at(steady_clock::time_point deadline) { socket_.expires_at(deadline); }
  void expire_never() { socket_.expires_never(); }
  void close() {
    is_closed_ = true;
    socket_.close();
  }

  awaitable<void> open(const endpoint& where, asio::ssl::context* trust) {
    asio::ip::tcp::resolver resolver{socket_.get_executor()};
    const std::string port = std::to_string(where.address.port);
    const auto addresses = co_await resolver.async_resolve(
        where.address.host, port, asio::ip::resolver_base::numeric_service, noting_failure());
    if (!failure_)
      co_await socket_.async_connect(addresses, noting_failure());
    if (failure_ && failure_ != beast::error::timeout)
      throw error(errors::etcd_refused, failure_.message());
    check();
    socket_.socket().set_option(asio::ip::tcp::no_delay{true});
    if (!where.uses_tls)
      co_return;
    SSL* const session = tls_.emplace(socket_, *trust).native_handle();
    expect_host(session, where.address.host);
    if (!is_ip_address(where.address.host))
      SSL_set_tlsext_host_name(session, where.address.host.c_str());
    co_await tls_->async_handshake(asio::ssl::stream_base::client, noting_failure());
    if (const std::string_view fault = certificate_fault(session); failure_ && !fault.empty())
      throw error(errors::etcd_refused, "its certificate is not trusted: {}", fault);
    check();
  }

  awaitable<void> send(const endpoint& where, const etcd_request& request) {
    // With `Hasleader`, a member that has no leader says so, and ends its watches.
    const std::string bytes = fmt::format(
        "POST {} HTTP/1.1\r\nHost: {}\r\nGrpc-Metadata-Hasleader: true\r\n"
        "Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{}",
        request.path, where.address.text(), request.body.size(), request.body);
    answer_.emplace().eager(true);
    answer_->body_limit(std::numeric_limits<std::uint64_t>::max());
    if (tls_)
      co_await asio::async_write(*tls_, asio::buffer(bytes), noting_failure());
    else
      co_await asio::async_write(socket_, asio::buffer(bytes), noting_failure());
    check();
  }

  /// Adds what comes next to `body`.
  awaitable<void> receive() {
    std::size_t size = 0;
    if (tls_)
      size = co_await tls_->async_read_some(asio::buffer(chunk_), noting_failure());
    else
      size = co_await socket_.async_read_some(asio::buffer(chunk_), noting_failure());
    check();
    unparsed_.append(chunk_.data(), size);
    while (!unparsed_.empty() && !answer_->is_done() && !failure_)
      unparsed_.erase(0, answer_->put(asio::buffer(unparsed_), failure_));
    if (failure_ == beast::http::error::need_more)
      failure_ = {};
    if (body().size() + unparsed_.size() > max_answer_bytes)
      failure_ = beast::http::error::body_limit;
    check();
  }

  [[nodiscard]] std::string& body() { return answer_->get().body(); }
  [[nodiscard]] bool has_whole_answer() const { return answer_->is_done(); }
  [[nodiscard]] bool is_reusable() const { return answer_->keep_alive() && unparsed_.empty(); }

  steady_clock::time_point idle_since;

private:
  asio::redirect_error_t<asio::use_awaitable_t<>> noting_failure() {
    return asio::redirect_error(asio::use_awaitable, failure_);
  }

  void check() const {
    if (failure_ == beast::error::timeout)
      throw error(errors::metadata_unavailable, "it did not answer in time");
    if (is_closed_)
      throw error(errors::metadata_unavailable, "it stopped answering");
    if (failure_)
      throw error(errors::metadata_unavailable, "the connection broke: {}", failure_.message());
  }

  beast::tcp_stream socket_;
  std::optional<asio::ssl::stream<beast::tcp_stream&>> tls_;
  error_code failure_;
  bool is_closed_ = false;
  std::array<char, 16 << 10> chunk_{};
  std::string unparsed_;
  std::optional<beast::http::response_parser<beast::http::string_body>> answer_;
};

struct etcd_client::parts {
  std::vector<endpoint> endpoints;
  std::optional<asio::ssl::context> trust;
  std::size_t current = 0;
  /// Counts the calls of `move_on`.
  std::uint64_t turn = 0;
  /// To the current endpoint. The last was used last.
  std::vector<connection_ptr> idle;
  std::vector<std::weak_ptr<connection>> all;
};

etcd_client::etcd_client(const etcd_options& options) : parts_(std::make_unique<parts>()) {
  if (options.endpoints.empty())
    throw error(errors::illegal_argument, "no URL of etcd was given");
  for (const std::string& url : options.endpoints)
    parts_->endpoints.push_back(parse_endpoint(url));
  if (std::ranges::any_of(parts_->endpoints, &endpoint::uses_tls))
    parts_->trust.emplace(make_trust(options));
  else if (!options.authority_path.empty() || !options.certificate_path.empty())
    throw error(errors::illegal_argument,
                "certificates were given for etcd, but none of its URLs begins with https://");
}

etcd_client::~etcd_client() = default;

std::size_t etcd_client::endpoints() const noexcept {
  return parts_->endpoints.size();
}

const std::string& etcd_client::url() const noexcept {
  return parts_->endpoints[parts_->current].url;
}

void etcd_client::move_on() {
  parts_->idle.clear();
  ++parts_->turn;
  if (endpoints() == 1)
    return;
  parts_->current = parts_->turn % endpoints();
  for (const auto& each : std::exchange(parts_->all, {})) {
    if (const connection_ptr busy = each.lock())
      busy->close();
  }
}

awaitable<etcd_client::connection_ptr> etcd_client::send(etcd_request request, duration patience) {
  const auto now = steady_clock::now();
  const endpoint& where = parts_->endpoints[parts_->current];
  std::erase_if(parts_->idle, [now](const connection_ptr& each) {
    return now - each->idle_since > max_idle_time;
  });
  connection_ptr chosen;
  if (parts_->idle.empty()) {
    const auto loop = co_await asio::this_coro::executor;
    chosen = std::make_shared<connection>(loop);
    std::erase_if(parts_->all, [](const auto& each) { return each.expired(); });
    parts_->all.push_back(chosen);
    chosen->expire_at(now + patience);
    asio::ssl::context* const trust = parts_->trust ? &*parts_->trust : nullptr;
    co_await chosen->open(where, trust);
  } else {
    chosen = std::move(parts_->idle.back());
    parts_->idle.pop_back();
    chosen->expire_at(now + patience);
  }
  co_await chosen->send(where, request);
  co_return chosen;
}

awaitable<std::string> etcd_client::call(etcd_request request, duration patience) {
  const std::uint64_t turn = parts_->turn;
  const connection_ptr used = co_await send(std::move(request), patience);
  while (!used->has_whole_answer())
    co_await used->receive();
  if (turn == parts_->turn && used->is_reusable() && parts_->idle.size() < max_idle_connections) {
    used->idle_since = steady_clock::now();
    parts_->idle.push_back(used);
  }
  co_return std::move(used->body());
}

awaitable<etcd_client::connection_ptr> etcd_client::open_stream(etcd_request request,
                                                                duration patience) {
  const connection_ptr stream = co_await send(std::move(request), patience);
  while (stream->body().empty() && !stream->has_whole_answer())
    co_await stream->receive();
  stream->expire_never();
  co_return stream;
}

awaitable<std::string> etcd_client::next_line(connection_ptr stream) {
  std::string& body = stream->body();
  std::size_t end = body.find('\n');
  while (end == std::string::npos && !stream->has_whole_answer()) {
    const std::size_t searched = body.size();
    co_await stream->receive();
    end = body.find('\n', searched);
  }
  if (body.empty())
    throw error(errors::metadata_unavailable, "it ended the watch");
  std::string line = body.substr(0, end);
  body.erase(0, line.size() + 1);
  co_return line;
}

void etcd_client::close(connection& stream) {
  stream.close();
}

}  // namespace troupe
