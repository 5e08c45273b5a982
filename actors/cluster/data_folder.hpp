#pragma once

#include <memory>
#include <string>

#include "actors/cluster/cluster_state.hpp"
#include "actors/cluster/metadata_folder.hpp"
#include "actors/runtime/node_context.hpp"

namespace troupe {

/// What a node knows from its disk as a run begins.
struct opened_folder {
  std::shared_ptr<metadata_folder> folder;
  folder_owner owner;
  /// The folder's contents, decoded. Its origin names the new run.
  state_ptr state;
};

/// Reads the metadata in the data folder, and begins a run there. Throws if the folder must not be
/// used so. It blocks on the disk.
[[nodiscard]] opened_folder open_data_folder(const node_context& context,
                                             const std::string& cluster_name, bool is_clustered);

}  // namespace troupe
