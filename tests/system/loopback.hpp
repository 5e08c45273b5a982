#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Sockets on 127.0.0.1. Any thread may call.
namespace troupe {

/// A free port that stays the test's own while servers on it come and go. It is bound but does not
/// listen, which lets in a server that sets SO_REUSEADDR and keeps out all who ask for any port.
class reserved_port {
public:
  reserved_port();
  reserved_port(const reserved_port&) = delete;
  reserved_port& operator=(const reserved_port&) = delete;
  ~reserved_port();

  [[nodiscard]] std::uint16_t number() const noexcept { return number_; }
  [[nodiscard]] std::string text() const { return std::to_string(number_); }
  [[nodiscard]] std::string address() const { return "127.0.0.1:" + text(); }
  [[nodiscard]] int descriptor() const noexcept { return socket_; }

private:
  int socket_;
  std::uint16_t number_ = 0;
};

/// A connected socket, or -1.
[[nodiscard]] int connect_to(std::uint16_t port);
/// False at the end of the stream.
bool read_more(int socket, std::string& out);

struct http_answer {
  int status;
  std::string body;
};

/// None if the server ended before its answer did, or took minutes.
[[nodiscard]] std::optional<http_answer> try_http(std::uint16_t port, std::string_view method,
                                                  std::string_view target,
                                                  std::string_view body = {});
/// Returns the body. Throws unless the status is 200 or 201.
std::string call_http(std::uint16_t port, std::string_view method, std::string_view target,
                      std::string_view body = {});

/// The number that follows `label`, once its line is whole.
[[nodiscard]] std::optional<unsigned long> number_after(const std::string& text,
                                                        std::string_view label);

}  // namespace troupe
