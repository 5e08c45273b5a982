#pragma once

#include <cstdint>

#include "actors/runtime/node_link.hpp"

// What two nodes say first, and whether they may be linked.
namespace troupe {

/// The versions of the protocol between nodes that this build speaks. A release that changes the
/// protocol raises the newest and goes on speaking the one before, so nodes can be upgraded in
/// turn.
inline constexpr std::uint32_t oldest_protocol_version = 1;
inline constexpr std::uint32_t newest_protocol_version = 1;

struct link_greeting {
  link_end other;
  std::uint32_t version = 0;
};

[[nodiscard]] link_frame make_hello(const link_end& self, link_policy policy);
/// Throws an error that says why its sender cannot be linked to `self`.
[[nodiscard]] link_greeting judge_hello(const link_frame& frame, const link_end& self,
                                        link_policy policy);

}  // namespace troupe
