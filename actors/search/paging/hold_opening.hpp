#pragma once

#include <string>

#include "actors/protocol/search.hpp"
#include "actors/runtime/node_context.hpp"

namespace troupe {

class shard_table;

/// Owns the hold that one attempt at a search opens, until the client has its id. So a search that
/// fails or is given up leaves no view behind.
class hold_opening {
public:
  /// Gives the plan's hold its token. Does nothing unless the plan opens one. Borrows its
  /// arguments.
  hold_opening(search_plan& plan, const shard_table& shards, const node_context& node);
  hold_opening(const hold_opening&) = delete;
  hold_opening& operator=(const hold_opening&) = delete;
  ~hold_opening() { abandon(); }

  /// The id for the reply, which is empty if the search has no hold.
  [[nodiscard]] std::string hand_over();
  /// Has the nodes release what they hold by now.
  void abandon() noexcept;

private:
  const search_plan& plan_;
  const shard_table& shards_;
  const node_context& node_;
  bool owns_hold_;
};

}  // namespace troupe
