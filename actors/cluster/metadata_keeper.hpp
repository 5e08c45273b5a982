#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/cluster/cluster_state.hpp"
#include "actors/cluster/metadata_folder.hpp"
#include "actors/cluster/metadata_store.hpp"
#include "actors/cluster/store_standing.hpp"
#include "actors/cluster/wait_list.hpp"
#include "actors/runtime/node_context.hpp"

namespace troupe {

/// Where a keeper begins.
struct keeper_origin {
  std::string cluster_name;
  /// What the node's disk holds, as entries and decoded.
  store_contents contents;
  state_ptr state;
  /// Where to write what the store says. Null if the store is that folder.
  std::shared_ptr<metadata_folder> copy;
};

/// Follows the store: what it learns goes to the node's own copy first, and then into `state`. It
/// is also the way to commit. It lives in the metadata actor, as do its callbacks.
class metadata_keeper {
public:
  /// Gets true if the commit was made, and false if a condition did not hold. In both cases `state`
  /// has come to show why.
  using commit_callback = std::function<void(outcome<bool>)>;

  /// Calls `on_change` after each change of the state or the standing.
  metadata_keeper(caf::scheduled_actor* self, const node_context& context, metadata_store& store,
                  keeper_origin origin, std::function<void()> on_change);

  [[nodiscard]] const state_ptr& state() const noexcept { return state_; }
  /// What `state` was decoded from.
  [[nodiscard]] const store_contents& contents() const noexcept { return contents_; }
  /// The condition that a key is as `contents` has it.
  [[nodiscard]] store_commit::condition unchanged(std::string key) const;
  /// `contents`, with what it has learnt but `state` does not show yet.
  [[nodiscard]] store_contents accepted() const;

  [[nodiscard]] store_standing standing() const noexcept { return verdict_.standing; }
  /// Why it cannot commit now, if it cannot.
  [[nodiscard]] std::optional<error> trouble() const;
  /// What the store holds, while that is empty, foreign or older.
  [[nodiscard]] const store_contents& offered() const { return offered_.value(); }

  /// Never calls `next` before it returns. A commit that fails may have been made.
  void commit(store_commit changes, commit_callback next);
  /// Fills an empty store with `values`, which include the key `cluster`. That key is written last,
  /// so no node takes a part for the whole. Gives false if another node came between.
  void seed(const store_contents& values, commit_callback next);
  /// Fails every commit from now on, and those under way.
  void bar(error why);

private:
  using store_answer = outcome<std::optional<std::uint64_t>>;

  struct seeding {
    std::string cluster_uuid;
    /// What is left to write before `last`.
    std::vector<store_commit::write> writes;
    std::vector<store_commit::write> last;
    commit_callback next;
  };

  void receive(outcome<store_update> update);
  void judge_offer(const store_contents& own);
  void set_verdict(store_verdict verdict);
  void apply_pending();
  void finish_applying(outcome<state_ptr> applied);
  void announce();

  void send(store_commit changes, std::function<void(store_answer)> next);
  void await_shown(const std::function<bool()>& is_shown, bool is_made,
                   const commit_callback& next);
  /// `claim` is the revision of the key `seeding`.
  void send_seeds(const std::shared_ptr<seeding>& plan, std::uint64_t claim);

  caf::scheduled_actor* self_;
  const node_context& context_;
  metadata_store& store_;
  std::string cluster_name_;
  std::shared_ptr<metadata_folder> copy_;
  std::function<void()> on_change_;

  store_contents contents_;
  state_ptr state_;
  /// Changes that a job is writing and decoding, and those that came after.
  std::shared_ptr<const store_contents> applying_;
  store_contents pending_;
  /// Set while the node is to follow the store once `pending_`, which may be empty, is applied.
  bool needs_catching_up_ = false;
  std::optional<store_contents> offered_;

  store_verdict verdict_{store_standing::unknown, "etcd has not been reached yet"};
  std::optional<error> apply_failure_;
  std::optional<error> barred_;

  std::map<std::uint64_t, std::function<void(store_answer)>> in_flight_;
  std::uint64_t last_sent_ = 0;
  wait_list waits_;
};

}  // namespace troupe
