#include "actors/cli/node_client.hpp"

#include <utility>

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include "actors/runtime/network/host_port.hpp"
#include "engine/base/error.hpp"

namespace troupe {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;

host_port address_in(std::string_view url) {
  constexpr std::string_view scheme = "http://";
  if (!url.starts_with(scheme))
    throw error(errors::illegal_argument, "[{}] is not a URL such as http://127.0.0.1:9200", url);
  url.remove_prefix(scheme.size());
  if (url.ends_with('/'))
    url.remove_suffix(1);
  return host_port::parse(url, 80);
}

}  // namespace

node_answer call_node(std::string_view url, std::string_view method, std::string_view target) {
  const host_port address = address_in(url);
  http::request<http::string_body> request{http::string_to_verb(method), target, 11};
  request.set(http::field::host, address.text());
  request.prepare_payload();
  try {
    asio::io_context loop;
    tcp::socket socket{loop};
    asio::connect(socket, tcp::resolver{loop}.resolve(address.host, std::to_string(address.port),
                                                      tcp::resolver::numeric_service));
    http::write(socket, request);
    boost::beast::flat_buffer buffer;
    http::response<http::string_body> response;
    http::read(socket, buffer, response);
    return {response.result_int(), std::move(response.body())};
  } catch (const boost::system::system_error& failure) {
    throw error(errors::io, "no answer from {}: {}", url, failure.code().message());
  }
}

}  // namespace troupe
