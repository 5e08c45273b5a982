#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "actors/runtime/node_context.hpp"

namespace troupe {

class node_pace;
struct read_preference;
struct search_scope;

/// Decides in what order a read tries each shard's copies. Any thread may call.
///
/// Copies on linked nodes come first, and of those the ones that the preference favours. Equals
/// take turns, passing over one that is much slower than another; but a custom preference always
/// gives the same turn.
class copy_chooser {
public:
  /// Borrows `node`.
  explicit copy_chooser(const node_context& node) : node_(node) {}

  /// Also gives each node its pace, if any shard has several copies.
  void arrange(search_scope& scope, const read_preference& preference);

private:
  /// Returns whose turn it is, by index.
  std::vector<std::uint32_t> take_turns(search_scope& scope);

  const node_context& node_;
  std::mutex mutex_;
  /// By node id.
  absl::flat_hash_map<std::string, std::shared_ptr<node_pace>> paces_;
  /// By index uuid.
  absl::flat_hash_map<std::string, std::uint32_t> turns_;
};

}  // namespace troupe
