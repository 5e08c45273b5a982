#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "actors/cluster/metadata_edits.hpp"
#include "actors/cluster/metadata_keeper.hpp"
#include "engine/base/message.hpp"

namespace troupe {

/// Commits this node's requests to change the metadata, one after another. Each is worked out from
/// the latest state, and again if another node's change comes between.
class metadata_editor {
public:
  /// Gets the names of the indices that the request meant, once the keeper's state shows it.
  using edit_callback = std::function<void(outcome<std::vector<std::string>>)>;

  metadata_editor(caf::scheduled_actor* self, const node_context& context, metadata_keeper& keeper)
      : self_(self), context_(context), keeper_(keeper) {}

  /// Throws if too many wait.
  void submit(message<schema::MetadataChange> request, edit_callback next);

private:
  struct task {
    message<schema::MetadataChange> request;
    edit_callback next;
    std::chrono::steady_clock::time_point deadline;
    /// The indices that earlier commits of this request have changed.
    uuid_set finished{};
    /// The last commit that was sent, and the receipt that it writes.
    std::optional<prepared_edit> sent{};
    std::string receipt{};
    bool has_failed = false;
  };

  void attempt_first();
  [[nodiscard]] std::vector<store_commit::condition> guards() const;
  void commit(std::vector<store_commit::condition> conditions, outcome<prepared_edit> prepared);
  void retry(const outcome<bool>& committed);
  void go_on_after_commit();
  void finish(outcome<std::vector<std::string>> result);

  caf::scheduled_actor* self_;
  const node_context& context_;
  metadata_keeper& keeper_;
  /// The first is under way.
  std::deque<task> tasks_;
};

}  // namespace troupe
