#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "actors/cluster/cluster_state.hpp"
#include "actors/cluster/metadata_store.hpp"
#include "actors/runtime/node_context.hpp"
#include "schema/metadata.capnp.h"

namespace troupe {

class metadata_draft;

/// Turns requests into commits, and commits into a state. Its calls block on the store, and come
/// from one thread at a time.
class metadata_keeper {
public:
  metadata_keeper(const node_context& context, std::unique_ptr<metadata_store> store)
      : context_(context), store_(std::move(store)) {}

  /// Reads the store. In an empty one, it founds a cluster.
  void load();
  /// Makes the change durable, and returns the names of the indices that it meant.
  std::vector<std::string> apply(schema::MetadataChange::Reader request);

  [[nodiscard]] const cluster_state& state() const noexcept { return state_; }
  /// The indices that have changed since the last call.
  [[nodiscard]] std::vector<std::string> take_changed_uuids();

private:
  void commit(const metadata_draft& draft);
  void adopt(std::span<const store_entry> entries);
  void adopt_index(const std::string& uuid, const store_entry& entry);

  const node_context& context_;
  std::unique_ptr<metadata_store> store_;
  cluster_state state_;
  std::map<std::string, std::uint64_t> revisions_;
  std::vector<std::string> changed_uuids_;
  /// While a draft is committed: its state, which saves building the mappings again.
  const cluster_state* committing_ = nullptr;
};

}  // namespace troupe
