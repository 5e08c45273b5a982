#pragma once

#include "tests/system/child_process.hpp"
#include "tests/system/loopback.hpp"

namespace troupe {

/// The command that runs `troupe` with these arguments.
[[nodiscard]] arguments troupe_command(arguments given);

/// The `troupe` program as a child process, serving a data folder.
class real_node : public child_process {
public:
  /// Returns once the node serves, or has exited. The options must name the port.
  explicit real_node(const std::string& data_path, arguments options = {"--port", "0"});

  [[nodiscard]] bool is_serving() const noexcept { return port_ != 0; }
  /// As `try_http` and `call_http`.
  [[nodiscard]] std::optional<http_answer> try_call(std::string_view method,
                                                    std::string_view target,
                                                    std::string_view body = {}) const;
  std::string call(std::string_view method, std::string_view target,
                   std::string_view body = {}) const;

private:
  std::uint16_t port_ = 0;
};

}  // namespace troupe
