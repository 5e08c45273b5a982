#include "engine/base/ip_address.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "engine/base/digits.hpp"
#include "engine/base/error.hpp"

namespace troupe {
namespace {

constexpr std::string_view ipv4_prefix{"\0\0\0\0\0\0\0\0\0\0\xFF\xFF", 12};

}  // namespace

std::optional<ip_address> ip_address::try_parse(std::string_view text) {
  const bool is_ipv6 = text.find(':') != std::string_view::npos;
  if (is_ipv6)
    text = text.substr(0, text.find('%'));  // A zone is no part of the address.
  std::array<char, INET6_ADDRSTRLEN> terminated{};
  if (text.size() >= terminated.size() || text.find('\0') != std::string_view::npos)
    return std::nullopt;
  std::ranges::copy(text, terminated.begin());
  ip_address address = from_bytes(ipv4_prefix);
  if (inet_pton(is_ipv6 ? AF_INET6 : AF_INET, terminated.data(),
                &address.bytes_[is_ipv6 ? 0 : ipv4_prefix.size()]) != 1)
    return std::nullopt;
  return address;
}

ip_address ip_address::parse(std::string_view text) {
  if (const auto address = try_parse(text))
    return *address;
  throw error{errors::illegal_argument, "'{}' is not an IP string literal.", text.substr(0, 256)};
}

ip_address ip_address::from_bytes(std::string_view bytes) noexcept {
  ip_address address;
  std::ranges::copy(bytes.substr(0, size), address.bytes_.begin());
  return address;
}

std::string ip_address::text() const {
  const auto byte = [this](std::size_t index) { return static_cast<std::uint8_t>(bytes_[index]); };
  if (bytes().starts_with(ipv4_prefix))
    return fmt::format("{}.{}.{}.{}", byte(12), byte(13), byte(14), byte(15));
  // `inet_ntop` would print `::1:0` as `::0.1.0.0`.
  if (bytes().starts_with(std::string(12, '\0')) && (byte(12) != 0 || byte(13) != 0))
    return fmt::format("::{:x}:{:x}", byte(12) << 8 | byte(13), byte(14) << 8 | byte(15));
  std::array<char, INET6_ADDRSTRLEN> printed{};
  return inet_ntop(AF_INET6, bytes_.data(), printed.data(), printed.size());
}

ip_range parse_cidr(std::string_view text) {
  const std::size_t slash = text.find('/');
  const ip_address address = ip_address::parse(text.substr(0, slash));
  if (slash == std::string_view::npos)
    return {address, address};
  const std::size_t width = text.find(':') == std::string_view::npos ? 32 : 128;
  const std::string_view digits = text.substr(slash + 1);
  std::size_t prefix = 0;
  if (!read_whole(digits, prefix) || prefix > width)
    throw error{errors::illegal_argument, "Illegal prefix length [{}] in [{}]. Must be 0-{}",
                digits, text, width};
  std::string first{address.bytes()};
  std::string last = first;
  for (std::size_t bit = 128 - width + prefix; bit < 128; ++bit) {
    const int mask = 0x80 >> bit % 8;
    first[bit / 8] = static_cast<char>(first[bit / 8] & ~mask);
    last[bit / 8] = static_cast<char>(last[bit / 8] | mask);
  }
  return {ip_address::from_bytes(first), ip_address::from_bytes(last)};
}

}  // namespace troupe
