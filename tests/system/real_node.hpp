#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace troupe {

struct http_answer {
  int status;
  std::string body;
};

/// The `troupe` program as a child process, serving a data folder on a free port.
class real_node {
public:
  /// Returns once the node serves, or has exited.
  explicit real_node(const std::string& data_path);
  real_node(const real_node&) = delete;
  real_node& operator=(const real_node&) = delete;
  ~real_node();

  [[nodiscard]] bool is_serving() const noexcept { return port_ != 0; }
  /// None if the node ended before its answer did. Any thread may call.
  [[nodiscard]] std::optional<http_answer> try_call(std::string_view method,
                                                    std::string_view target,
                                                    std::string_view body = {}) const;
  /// Returns the body. Throws unless the status is 200 or 201.
  std::string call(std::string_view method, std::string_view target,
                   std::string_view body = {}) const;

  /// Sends a signal and waits for the end. Returns the exit status, or -1 if the signal killed it.
  int end(int signal);
  /// All that it printed, once it has ended.
  [[nodiscard]] const std::string& output() const noexcept { return output_; }

private:
  pid_t process_ = 0;
  int output_pipe_ = -1;
  std::string output_;
  std::uint16_t port_ = 0;
};

}  // namespace troupe
