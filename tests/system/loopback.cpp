#include "tests/system/loopback.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <stdexcept>
#include <utility>

namespace troupe {
namespace {

sockaddr_in loopback_at(std::uint16_t port) {
  return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
}

/// Sockets that it accepts take these options over.
int open_socket() {
  const int made = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int on = 1;
  ::setsockopt(made, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  return made;
}

std::optional<http_answer> read_answer(int connection) {
  std::string received;
  while (read_more(connection, received)) {
  }
  const std::size_t head_end = received.find("\r\n\r\n");
  if (head_end == std::string::npos)
    return std::nullopt;
  std::string body = received.substr(head_end + 4);
  if (number_after(received, "Content-Length: ") != body.size())
    return std::nullopt;
  return http_answer{static_cast<int>(number_after(received, "HTTP/1.1 ").value_or(0)),
                     std::move(body)};
}

}  // namespace

reserved_port::reserved_port() : socket_(open_socket()) {
  sockaddr_in address = loopback_at(0);
  socklen_t size = sizeof address;
  const int on = 1;
  if (::bind(socket_, reinterpret_cast<sockaddr*>(&address), size) != 0 ||
      ::getsockname(socket_, reinterpret_cast<sockaddr*>(&address), &size) != 0 ||
      ::setsockopt(socket_, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0)
    throw std::runtime_error{"cannot find a free port"};
  number_ = ntohs(address.sin_port);
}

reserved_port::~reserved_port() {
  ::close(socket_);
}

int connect_to(std::uint16_t port) {
  const sockaddr_in address = loopback_at(port);
  const int made = open_socket();
  if (::connect(made, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
    return made;
  ::close(made);
  return -1;
}

bool read_more(int socket, std::string& out) {
  std::array<char, 16384> chunk{};
  const ssize_t size = ::read(socket, chunk.data(), chunk.size());
  if (size > 0)
    out.append(chunk.data(), static_cast<std::size_t>(size));
  return size > 0;
}

std::optional<http_answer> try_http(std::uint16_t port, std::string_view method,
                                    std::string_view target, std::string_view body) {
  const std::string request = fmt::format(
      "{} {} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
      "Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{}",
      method, target, body.size(), body);
  const int connection = connect_to(port);
  if (connection < 0)
    return std::nullopt;
  const timeval patience{120, 0};
  ::setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  const bool sent =
      ::send(connection, request.data(), request.size(), MSG_NOSIGNAL) == std::ssize(request);
  std::optional<http_answer> answer = sent ? read_answer(connection) : std::nullopt;
  ::close(connection);
  return answer;
}

std::string call_http(std::uint16_t port, std::string_view method, std::string_view target,
                      std::string_view body) {
  http_answer answer = try_http(port, method, target, body).value_or(http_answer{0, "no answer"});
  if (answer.status != 200 && answer.status != 201)
    throw std::runtime_error{
        fmt::format("{} {} got {}: {}", method, target, answer.status, answer.body)};
  return std::move(answer.body);
}

std::optional<unsigned long> number_after(const std::string& text, std::string_view label) {
  const std::size_t start = text.find(label);
  if (start == std::string::npos || text.find('\n', start) == std::string::npos)
    return std::nullopt;
  return std::strtoul(text.c_str() + start + label.size(), nullptr, 10);
}

}  // namespace troupe
