#include "actors/runtime/node_context.hpp"

#include <absl/strings/escaping.h>

#include <array>
#include <bit>
#include <caf/actor_clock.hpp>
#include <caf/actor_system.hpp>

namespace troupe {

std::chrono::steady_clock::time_point node_context::now() const {
  return system.clock().now();
}

std::string node_context::random_uuid() const {
  const auto bytes = std::bit_cast<std::array<char, 16>>(std::array{random(), random()});
  return absl::WebSafeBase64Escape({bytes.data(), bytes.size()});
}

}  // namespace troupe
