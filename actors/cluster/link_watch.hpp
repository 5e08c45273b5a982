#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <vector>

#include "actors/cluster/cluster_state.hpp"
#include "actors/runtime/links.hpp"

namespace troupe {

/// Works out which members this node should report as lost.
class link_watch {
public:
  using time_point = std::chrono::steady_clock::time_point;

  struct finding {
    /// Ordered.
    std::vector<node_run> lost;
    /// When another will be lost, unless a link is made first.
    std::optional<time_point> review_at;
  };

  void note(const link_event& event, time_point now);
  [[nodiscard]] finding review(const cluster_state& state, time_point now);

private:
  struct contact {
    /// 0 if there is none.
    link_id link = 0;
    time_point lost_at;
  };

  std::map<node_run, contact> contacts_;
};

}  // namespace troupe
