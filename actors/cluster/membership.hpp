#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/cluster/link_watch.hpp"
#include "actors/cluster/metadata_keeper.hpp"

namespace troupe {

struct membership_origin {
  /// With its id and run.
  member self;
  std::shared_ptr<metadata_folder> folder;
  folder_owner owner;
};

/// Makes this node a member and keeps it one: founds the cluster if there is none, writes the
/// node's own keys, gives the links their peers, and reports the links that are lost.
class membership {
public:
  /// Calls `on_settled` once: when the node has registered, has begun from its own copy because the
  /// store cannot be followed, or must not start.
  membership(caf::scheduled_actor* self, const node_context& context, metadata_keeper& keeper,
             links& peers, membership_origin origin, std::function<void(outcome<done>)> on_settled);

  /// Call it after each change of the keeper.
  void review();
  void note(const link_event& event);
  /// It does nothing more.
  void stop() noexcept { has_ended_ = true; }

  /// Whether the node may act on the keeper's state.
  [[nodiscard]] bool is_admitted() const noexcept { return is_admitted_; }
  /// The keeper's state, in which this node has its present run whatever the store says.
  [[nodiscard]] state_ptr own_view() const;

private:
  using time_point = std::chrono::steady_clock::time_point;

  [[nodiscard]] bool has_joined() const;
  void found();
  [[nodiscard]] store_contents first_contents() const;
  void mark_founding(bool is_founding, const std::function<void()>& next);
  void refuse_foreign();
  /// False while another process may have this node's id.
  [[nodiscard]] bool may_take_id();
  void admit();
  void update_peers();
  void write_own_keys(const std::vector<node_run>& lost);
  void settle(outcome<done> result);
  void give_up(const error& why);

  caf::scheduled_actor* self_;
  const node_context& context_;
  metadata_keeper& keeper_;
  links& peers_;
  member_ptr own_;
  std::shared_ptr<metadata_folder> folder_;
  folder_owner owner_;
  std::function<void(outcome<done>)> on_settled_;

  time_point began_;
  bool is_admitted_ = false;
  bool is_writing_ = false;
  bool has_ended_ = false;
  std::optional<time_point> rival_seen_;
  alarm_clock next_review_{self_, [this] { review(); }};
  std::vector<node_run> linked_runs_;
  link_watch watch_;
};

}  // namespace troupe
