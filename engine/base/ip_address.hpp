#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace troupe {

/// An IPv6 address, or an IPv4 address mapped into IPv6, as big-endian bytes.
class ip_address {
public:
  static constexpr std::size_t size = 16;

  [[nodiscard]] static std::optional<ip_address> try_parse(std::string_view text);
  /// Throws `errors::illegal_argument`.
  [[nodiscard]] static ip_address parse(std::string_view text);
  /// The inverse of `bytes`.
  [[nodiscard]] static ip_address from_bytes(std::string_view bytes) noexcept;

  [[nodiscard]] std::string_view bytes() const noexcept { return {bytes_.data(), size}; }
  /// Dotted if it is an IPv4 address, else as RFC 5952 advises.
  [[nodiscard]] std::string text() const;

private:
  std::array<char, size> bytes_{};
};

/// Both ends included.
struct ip_range {
  ip_address first;
  ip_address last;
};

/// Reads `10.0.0.0/8`, `2001:db8::/32` or one address. Throws `errors::illegal_argument`.
[[nodiscard]] ip_range parse_cidr(std::string_view text);

}  // namespace troupe
