#include "actors/runtime/network/host_port.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <charconv>

#include "engine/base/error.hpp"

namespace troupe {

host_port host_port::parse(std::string_view text, std::optional<std::uint16_t> default_port) {
  const auto refusal = [text] {
    return error(errors::illegal_argument, "[{}] is not an address of the form host:port", text);
  };
  const bool is_bracketed = text.starts_with('[');
  const std::size_t host_end = std::min(text.find(is_bracketed ? ']' : ':'), text.size());
  if (is_bracketed && host_end == text.size())
    throw refusal();
  host_port parsed{
      std::string{is_bracketed ? text.substr(1, host_end - 1) : text.substr(0, host_end)},
      default_port.value_or(0)};
  if (parsed.host.empty() || parsed.host.find_first_of("/ @") != std::string::npos)
    throw refusal();

  const std::string_view rest = text.substr(host_end + (is_bracketed ? 1 : 0));
  if (rest.empty() && default_port)
    return parsed;
  if (!rest.starts_with(':'))
    throw refusal();
  const char* const end = rest.data() + rest.size();
  const auto read = std::from_chars(rest.data() + 1, end, parsed.port);
  if (read.ec != std::errc{} || read.ptr != end || parsed.port == 0)
    throw refusal();
  return parsed;
}

std::string host_port::text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

bool is_ip_address(const std::string& host) {
  in6_addr ignored{};
  return inet_pton(AF_INET, host.c_str(), &ignored) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &ignored) == 1;
}

}  // namespace troupe
