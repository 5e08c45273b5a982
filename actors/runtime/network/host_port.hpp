#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace troupe {

struct host_port {
  /// A name or an IP address, without brackets.
  std::string host;
  std::uint16_t port = 0;

  /// Reads `host:port` or `[IPv6]:port`. With a `default_port`, the port may be left out. Throws
  /// `errors::illegal_argument`.
  [[nodiscard]] static host_port parse(std::string_view text,
                                       std::optional<std::uint16_t> default_port = std::nullopt);
  [[nodiscard]] std::string text() const;
};

[[nodiscard]] bool is_ip_address(const std::string& host);

}  // namespace troupe
