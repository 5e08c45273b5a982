#pragma once

#include <set>
#include <string>
#include <vector>

#include "actors/cluster/cluster_state.hpp"
#include "actors/cluster/metadata_store.hpp"
#include "actors/runtime/node_context.hpp"
#include "schema/metadata.capnp.h"

namespace troupe {

using uuid_set = std::set<std::string>;

struct prepared_edit {
  /// The indices that the request meant.
  std::vector<std::string> names;
  /// Empty if the request changes nothing.
  std::vector<store_commit::write> writes;
  /// The indices that `writes` change.
  uuid_set uuids;
  /// Set if the request treats many indices alike, and the rest of them need another commit.
  bool is_partial = false;
};

/// What a request would write, given one state and passing over the `finished` indices. Throws
/// Elasticsearch's error for a request that it refuses. It may be slow.
[[nodiscard]] prepared_edit prepare_edit(const cluster_state& state, const node_context& context,
                                         schema::MetadataChange::Reader request,
                                         const uuid_set& finished);

}  // namespace troupe
