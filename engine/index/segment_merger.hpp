#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "engine/base/executor.hpp"
#include "engine/index/merge_order.hpp"
#include "engine/storage/disk.hpp"

namespace troupe {

/// Writes the documents that `order` numbers to `path`, without syncing.
/// There must be at least one, and their ids must differ. Verifies the inputs first. Throws
/// `errors::cancelled` soon after `abandon` is set; the caller removes what was written.
[[nodiscard]] std::shared_ptr<const segment> merge_segments(disk& storage, const std::string& path,
                                                            const merge_order& order,
                                                            const std::atomic<bool>& abandon,
                                                            executor& jobs);

}  // namespace troupe
