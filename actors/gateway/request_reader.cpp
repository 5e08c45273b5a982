#include "actors/gateway/request_reader.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <boost/beast/core/string.hpp>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/error.hpp>
#include <boost/beast/http/status.hpp>

#include "actors/gateway/content.hpp"

namespace troupe {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;

std::string_view without_port(std::string_view authority) {
  const auto colon = authority.rfind(':');
  return authority.ends_with(']') ? authority : authority.substr(0, colon);
}

bool is_address(std::string_view host) {
  return host.starts_with('[') || host.find_first_not_of("0123456789.") == std::string_view::npos;
}

bool is_loopback(std::string_view host) {
  return beast::iequals(host, "localhost") || host == "[::1]" ||
         (host.starts_with("127.") && is_address(host));
}

// A web page can send requests to loopback: under its own origin, or under a name of its own that
// it has pointed there. Neither may reach a node that asks for no password.

void check_host(std::string_view authority) {
  const std::string_view host = without_port(authority);
  if (!is_loopback(host) && !is_address(host))
    throw error({"security_exception", 403},
                "Host [{}] is refused: this node answers only to [localhost] and to addresses",
                authority);
}

void check_origin(std::string_view origin) {
  const auto scheme_end = origin.find("://");
  if (scheme_end == std::string_view::npos ||
      !is_loopback(without_port(origin.substr(scheme_end + 3))))
    throw error({"security_exception", 403}, "Origin [{}] is refused: it is not on this machine",
                origin);
}

}  // namespace

/// Keeps only the headers that matter, where Beast's own parser would allocate each.
class request_reader::parser final : public http::basic_parser<true> {
public:
  explicit parser(body_budget& budget) {
    header_limit(max_head_bytes);
    body_limit(max_body_bytes);
    parsed.memory = body_budget::share{budget};
  }

  http_request parsed;
  /// How much of a body of known length is in place.
  std::size_t filled = 0;
  bool expects_continue = false;

private:
  void on_request_impl(http::verb /*verb*/, beast::string_view method, beast::string_view target,
                       int /*version*/, beast::error_code& /*failure*/) override {
    parsed.method = method;
    parsed.target = target;
  }

  void on_field_impl(http::field name, beast::string_view spelling, beast::string_view value,
                     beast::error_code& /*failure*/) override {
    if (in_body_)
      return;  // A trailer.
    if (name == http::field::host)
      check_host(value);
    else if (name == http::field::origin)
      check_origin(value);
    else if (name == http::field::content_type)
      parsed.content_type = value;
    else if (name == http::field::content_encoding)
      parsed.content_encoding = value;
    else if (name == http::field::accept)
      parsed.accept = value;
    else if (name == http::field::expect)
      expects_continue = beast::iequals(value, "100-continue");
    else if (name == http::field::transfer_encoding && !beast::iequals(value, "chunked"))
      throw error({"illegal_argument_exception", 501}, "Transfer-Encoding [{}] is not supported",
                  std::string_view{value});
    else if (beast::iequals(spelling, "X-Opaque-Id"))
      parsed.opaque_id = value;
  }

  void on_header_impl(beast::error_code& /*failure*/) override { in_body_ = true; }

  std::size_t on_chunk_body_impl(std::uint64_t /*remaining*/, beast::string_view bytes,
                                 beast::error_code& /*failure*/) override {
    parsed.memory.grow_to(parsed.body.size() + bytes.size());
    parsed.body += bytes;
    return bytes.size();
  }

  // A body of known length bypasses the parser.
  std::size_t on_body_impl(beast::string_view /*bytes*/, beast::error_code& /*failure*/) override {
    return 0;
  }
  void on_response_impl(int /*status*/, beast::string_view /*reason*/, int /*version*/,
                        beast::error_code& /*failure*/) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>& /*length*/,
                         beast::error_code& /*failure*/) override {}
  void on_chunk_header_impl(std::uint64_t /*size*/, beast::string_view /*extensions*/,
                            beast::error_code& /*failure*/) override {}
  void on_finish_impl(beast::error_code& /*failure*/) override {}

  bool in_body_ = false;
};

struct request_reader::state {
  explicit state(body_budget& shared) : budget(shared), current(std::in_place, shared) {}

  body_budget& budget;
  std::optional<parser> current;
};

request_reader::request_reader(body_budget& budget) : state_(std::make_unique<state>(budget)) {}

request_reader::~request_reader() = default;

std::size_t request_reader::read(std::string_view bytes) {
  parser& current = *state_->current;
  std::string_view rest = bytes;
  if (current.parsed.method
          .empty())  // Some clients end a body with a line break that they do not count.
    rest.remove_prefix(std::min(rest.find_first_not_of("\r\n"), rest.size()));
  while (!rest.empty() && !has_request()) {
    if (const std::span<char> gap = body_gap(); !gap.empty()) {
      const std::size_t copied = rest.copy(gap.data(), gap.size());
      filled(copied);
      rest.remove_prefix(copied);
      continue;
    }
    beast::error_code failure;
    rest.remove_prefix(current.put(boost::asio::const_buffer{rest.data(), rest.size()}, failure));
    if (failure == http::error::header_limit ||
        (failure == http::error::need_more && rest.size() >= max_head_bytes))
      throw error({"too_long_http_header_exception", 400},
                  "the request's line and headers take more than {} bytes", max_head_bytes);
    if (failure == http::error::need_more)
      break;
    if (failure == http::error::body_limit)
      throw body_too_large(max_body_bytes);
    if (failure)
      throw error(errors::illegal_argument, "malformed HTTP request: {}", failure.message());
    if (has_head() && !current.chunked()) {
      const std::size_t length = current.content_length().value_or(0);
      current.parsed.memory.grow_to(length);
      current.parsed.body.resize(length);
    }
  }
  return bytes.size() - rest.size();
}

std::span<char> request_reader::body_gap() noexcept {
  parser& current = *state_->current;
  if (!has_head() || current.chunked())
    return {};
  return std::span{current.parsed.body}.subspan(current.filled);
}

void request_reader::filled(std::size_t bytes) noexcept {
  state_->current->filled += bytes;
}

bool request_reader::has_head() const noexcept {
  return state_->current->is_header_done();
}

bool request_reader::has_request() const noexcept {
  const parser& current = *state_->current;
  return has_head() &&
         (current.chunked() ? current.is_done() : current.filled == current.parsed.body.size());
}

bool request_reader::take_expectation() noexcept {
  return has_head() && std::exchange(state_->current->expects_continue, false);
}

bool request_reader::keep_alive() const noexcept {
  return state_->current->keep_alive();
}

http_request request_reader::take() {
  http_request whole = std::move(state_->current->parsed);
  state_->current.emplace(state_->budget);
  return whole;
}

std::string_view status_phrase(unsigned status) {
  return http::obsolete_reason(http::int_to_status(status));
}

}  // namespace troupe
