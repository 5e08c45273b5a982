#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "actors/runtime/route_table.hpp"

namespace troupe {

class node_link;

/// For each node, the address that stands for it and the link that its mail now takes. Any thread
/// may call.
class peer_table {
public:
  peer_table(caf::actor_system& system, std::shared_ptr<const route_table> routes)
      : system_(system), routes_(std::move(routes)) {}

  /// Mail to this node follows the routes from now on.
  void name_self(std::string_view node_id);
  /// Null if there is none.
  void set_link(std::string_view node_id, std::shared_ptr<node_link> link);

  [[nodiscard]] caf::strong_actor_ptr address_of(std::string_view node_id);
  [[nodiscard]] bool is_linked(std::string_view node_id);

private:
  struct way {
    [[nodiscard]] std::shared_ptr<node_link> current();

    std::atomic<bool> is_self = false;
    std::mutex mutex;
    std::shared_ptr<node_link> link;
  };
  struct peer {
    std::shared_ptr<way> path;
    caf::strong_actor_ptr address;
  };

  /// A peer is never removed, and never changes once made.
  const peer& find_or_add(std::string_view node_id);

  caf::actor_system& system_;
  std::shared_ptr<const route_table> routes_;
  std::mutex mutex_;
  std::map<std::string, peer, std::less<>> peers_;
  std::atomic<const std::pair<const std::string, peer>*> self_ = nullptr;
};

}  // namespace troupe
