#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "actors/cluster/metadata_keeper.hpp"
#include "actors/protocol/metadata.hpp"
#include "actors/runtime/actor.hpp"

namespace troupe {

class links;

/// Fills an emptied store from the newest of the members' copies, and gives this node's copy to
/// another node that does so.
class metadata_rebuilder {
public:
  using rebuild_callback = std::function<void(outcome<metadata_rebuilt>)>;
  using copy_callback = std::function<void(outcome<wire<schema::MetadataCopy>>)>;

  metadata_rebuilder(metadata_actor::pointer self, metadata_keeper& keeper, const links& peers)
      : self_(self), keeper_(keeper), peers_(peers), waits_(self) {}

  /// Answers once this node follows the store again.
  void rebuild(bool is_forced, rebuild_callback next);
  void give_copy(wire<schema::MetadataCopyRequest> request, copy_callback next);
  /// Call it after each change of the keeper.
  void review() { waits_.review(); }

private:
  struct attempt_state {
    bool is_forced;
    rebuild_callback next;
    /// By node id: the revision of its copy, or why it gave none. Empty while it is being asked.
    std::map<std::string, std::optional<outcome<std::uint64_t>>> revisions{};
    std::string source{};
    store_contents contents{};
  };

  void check_store_is_empty() const;
  void ask_members();
  void choose_source();
  void fetch_page();
  void write();
  /// Runs one step of the rebuild, which ends if the step throws.
  void step(const std::function<void()>& work);

  metadata_actor::pointer self_;
  metadata_keeper& keeper_;
  const links& peers_;
  wait_list waits_;
  std::optional<attempt_state> current_;
};

}  // namespace troupe
