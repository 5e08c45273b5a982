#pragma once

#include <vector>

#include "actors/protocol/search.hpp"
#include "actors/search/paging/hold_id.hpp"
#include "actors/search/search_service.hpp"

namespace troupe {

class remote_links;
struct read_preference;

/// Finds the shards that a call names, a reader for each copy and the order in which to try them.
/// Any thread may call.
class scope_finder {
public:
  /// Borrows its arguments. `readers` are the node's own, one for each loop.
  scope_finder(const node_context& node, const links& peers, const cluster_service& cluster,
               copy_chooser& chooser, remote_links& remotes,
               const std::vector<reader_actor>& readers)
      : node_(node),
        peers_(peers),
        cluster_(cluster),
        chooser_(chooser),
        remotes_(remotes),
        readers_(readers) {}

  /// For a call that names no other cluster and reads no hold. Throws if its indices cannot be
  /// searched.
  [[nodiscard]] scope_ptr find_here(const cluster_state& state, const search_call& call) const;
  /// For any call, by the newest state. What is wrong on this side it may throw instead.
  void find(const search_call& call, std::optional<std::chrono::steady_clock::time_point> deadline,
            callback<scope_ptr> next) const;

  /// The shards of a scroll or a point in time. A node that is no longer there has no reader.
  void find_holders(const hold_id& hold,
                    std::optional<std::chrono::steady_clock::time_point> deadline,
                    callback<search_scope> next) const;
  /// Those of this cluster that are up.
  [[nodiscard]] std::vector<search_scope::node> data_nodes() const;

private:
  [[nodiscard]] search_scope::node reach(std::string node_id, const cluster_state& state) const;
  [[nodiscard]] reader_actor reader_on(const search_scope::node& node) const;
  void find_held(const search_call& call,
                 std::optional<std::chrono::steady_clock::time_point> deadline,
                 callback<scope_ptr> next) const;
  [[nodiscard]] search_scope locate_here(const cluster_state& state, const search_call& call,
                                         std::string_view indices,
                                         const read_preference& preference) const;
  [[nodiscard]] scope_ptr settle(search_scope scope, const cluster_state& state,
                                 const search_call& call, const read_preference& preference) const;

  const node_context& node_;
  const links& peers_;
  const cluster_service& cluster_;
  copy_chooser& chooser_;
  remote_links& remotes_;
  const std::vector<reader_actor>& readers_;
};

}  // namespace troupe
