#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string>

#include "engine/base/executor.hpp"
#include "engine/index/view.hpp"
#include "engine/storage/disk.hpp"

namespace troupe {

/// Writes the documents of `inputs` that are not deleted, in order, to `path`, without syncing.
/// There must be at least one, and their ids must differ. Verifies the inputs first. Throws
/// `errors::cancelled` soon after `abandon` is set; the caller removes what was written.
[[nodiscard]] std::shared_ptr<const segment> merge_segments(disk& storage, const std::string& path,
                                                            std::span<const live_segment> inputs,
                                                            const std::atomic<bool>& abandon,
                                                            executor& jobs);

}  // namespace troupe
