#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "engine/base/executor.hpp"
#include "engine/index/segment.hpp"
#include "engine/mapping/parsed_document.hpp"
#include "engine/storage/disk.hpp"

namespace troupe {

/// A document on its way into a segment. Borrows all of its parts.
struct new_document {
  std::string_view id;
  std::string_view routing;
  std::string_view source;
  write_stamp stamp;
  const parsed_document* parsed;
};

/// Analyzes and inverts `documents` and writes them to `path`, without syncing. There must be at
/// least one, and their ids must differ. They are numbered in order, each root document after its
/// nested ones. Takes about three times their size in memory.
///
/// `relative`, which may be null, is the shard's newest large segment. Sharing its compression
/// dictionary saves training one, and lets merges copy stored documents as they are.
[[nodiscard]] std::shared_ptr<const segment> build_segment(disk& storage, const std::string& path,
                                                           std::span<const new_document> documents,
                                                           const segment* relative, executor& jobs);

}  // namespace troupe
