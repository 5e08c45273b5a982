#pragma once

#include <chrono>
#include <cstddef>
#include <deque>
#include <functional>
#include <vector>

#include "actors/cluster/allocation/allocator.hpp"
#include "actors/cluster/metadata_keeper.hpp"

namespace troupe {

/// Commits what changes the shards' placements: this node's reports, and its allocator's plans.
/// Neither waits for the other.
class placement_writer {
public:
  using report_callback = std::function<void(outcome<done>)>;

  /// Calls `on_rest` whenever `has_nothing_planned` becomes true.
  placement_writer(caf::scheduled_actor* self, const node_context& context, metadata_keeper& keeper,
                   std::function<void()> on_rest)
      : self_(self), context_(context), keeper_(keeper), on_rest_(std::move(on_rest)) {}

  /// Throws if too many wait.
  void report(copy_report news, report_callback next);
  /// Call it after each change of the keeper.
  void review();

  /// Whether the allocator has seen the keeper's state, and wants nothing done now.
  [[nodiscard]] bool has_nothing_planned() const { return content_with_ == keeper_.state(); }

private:
  using time_point = std::chrono::steady_clock::time_point;

  struct waiting_report {
    copy_report news;
    report_callback next;
  };
  using report_list = std::deque<waiting_report>;

  [[nodiscard]] bool is_registered() const;

  void send_reports();
  /// Moves reports into `batch` until a commit is full, and gives that commit.
  [[nodiscard]] store_commit take_reports(report_list& batch);
  void finish_reports(report_list batch, outcome<bool> committed, time_point began);

  void plan();
  [[nodiscard]] std::vector<store_commit> commits_for(const allocation_plan& planned) const;
  /// The removal of the shard keys whose indices are gone.
  [[nodiscard]] store_commit sweep() const;

  caf::scheduled_actor* self_;
  const node_context& context_;
  metadata_keeper& keeper_;
  std::function<void()> on_rest_;

  report_list reports_;
  bool is_reporting_ = false;
  /// Reports that nothing urgent waits for are gathered until then.
  time_point gather_until_;

  allocator allocator_;
  std::size_t commits_in_flight_ = 0;
  bool has_commit_failed_ = false;
  alarm_clock next_plan_{self_, [this] { plan(); }};
  state_ptr content_with_;
};

}  // namespace troupe
