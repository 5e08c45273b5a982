#pragma once

#include <chrono>
#include <string>

#include "engine/base/settings.hpp"
#include "schema/search.capnp.h"

namespace troupe {

/// The scroll or point in time that a search belongs to.
struct view_hold {
  /// Whether this search takes the views that the hold is to keep.
  [[nodiscard]] bool opens() const noexcept { return id.empty(); }
  [[nodiscard]] bool is_scroll() const noexcept { return kind == schema::HoldKind::SCROLL; }

  schema::HoldKind kind;
  /// Zero leaves it as it is.
  std::chrono::nanoseconds keep_alive{};
  /// What the client knows it by.
  std::string id{};
  /// What the nodes know it by. Each attempt to open it draws a new one.
  std::string token{};
};

[[nodiscard]] inline std::chrono::nanoseconds longest_keep_alive(const settings& cluster) {
  return cluster.duration("search.max_keep_alive", std::chrono::hours{24});
}

}  // namespace troupe
