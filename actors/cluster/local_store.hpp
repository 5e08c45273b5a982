#pragma once

#include <memory>

#include "actors/cluster/metadata_folder.hpp"
#include "actors/cluster/metadata_store.hpp"
#include "engine/base/executor.hpp"

namespace troupe {

/// A single node's store. Only `cluster` and `index-*` go to the folder; the other keys end with
/// the process. Its jobs keep it alive.
[[nodiscard]] std::shared_ptr<metadata_store> make_local_store(
    executor& jobs, std::shared_ptr<metadata_folder> folder);

}  // namespace troupe
