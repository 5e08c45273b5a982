#include "tests/system/real_node.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <utility>

namespace troupe {
namespace {

/// False at the end of the stream.
bool read_more(int descriptor, std::string& out) {
  std::array<char, 16384> chunk{};
  const ssize_t size = ::read(descriptor, chunk.data(), chunk.size());
  if (size > 0)
    out.append(chunk.data(), static_cast<std::size_t>(size));
  return size > 0;
}

/// The number that follows `label`, once its line is whole.
std::optional<unsigned long> number_after(const std::string& text, std::string_view label) {
  const std::size_t start = text.find(label);
  if (start == std::string::npos || text.find('\n', start) == std::string::npos)
    return std::nullopt;
  return std::strtoul(text.c_str() + start + label.size(), nullptr, 10);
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

real_node::real_node(const std::string& data_path) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0 || (process_ = ::fork()) < 0)
    throw std::runtime_error{"cannot start a process"};
  if (process_ == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);  // A test that crashes leaves no node behind.
    ::dup2(ends[1], STDERR_FILENO);
    ::execl(TROUPE_PROGRAM, "troupe", "serve", "--data", data_path.c_str(), "--port", "0", nullptr);
    std::_Exit(EXIT_FAILURE);
  }
  ::close(ends[1]);
  output_pipe_ = ends[0];
  while (port_ == 0 && read_more(output_pipe_, output_))
    port_ = static_cast<std::uint16_t>(number_after(output_, "http://127.0.0.1:").value_or(0));
}

real_node::~real_node() {
  if (process_ != 0)
    end(SIGKILL);
}

std::optional<http_answer> real_node::try_call(std::string_view method, std::string_view target,
                                               std::string_view body) const {
  const std::string request = fmt::format(
      "{} {} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
      "Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{}",
      method, target, body.size(), body);
  const sockaddr_in address{AF_INET, htons(port_), {htonl(INADDR_LOOPBACK)}, {}};
  const int connection = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const bool sent =
      ::connect(connection, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
      ::send(connection, request.data(), request.size(), MSG_NOSIGNAL) == std::ssize(request);
  std::optional<http_answer> answer = sent ? read_answer(connection) : std::nullopt;
  ::close(connection);
  return answer;
}

std::string real_node::call(std::string_view method, std::string_view target,
                            std::string_view body) const {
  http_answer answer = try_call(method, target, body).value_or(http_answer{0, "no answer"});
  if (answer.status != 200 && answer.status != 201)
    throw std::runtime_error{
        fmt::format("{} {} got {}: {}\n{}", method, target, answer.status, answer.body, output_)};
  return std::move(answer.body);
}

int real_node::end(int signal) {
  ::kill(process_, signal);
  while (read_more(output_pipe_, output_)) {
  }
  ::close(output_pipe_);
  int status = 0;
  ::waitpid(std::exchange(process_, 0), &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

}  // namespace troupe
