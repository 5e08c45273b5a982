#pragma once

#include <chrono>
#include <cstdint>
#include <memory>

#include "engine/base/settings.hpp"
#include "engine/index/store/merge_policy.hpp"
#include "engine/mapping/mapping.hpp"

namespace troupe {

/// What the index's metadata tells a shard. Immutable: make a new one when that changes.
struct shard_config {
  /// `fields` must have been made with `values`.
  shard_config(settings values, std::shared_ptr<const mapping> fields, std::int64_t primary_term,
               std::uint64_t mapping_version = 0);

  settings index_settings;
  std::shared_ptr<const mapping> fields;
  std::uint64_t mapping_version;
  /// The term in which this copy orders writes. Zero for a replica.
  std::int64_t primary_term;

  /// False if writes are acknowledged at once, and synced every `sync_interval`.
  bool sync_each_request;
  std::chrono::nanoseconds sync_interval;
  std::uint64_t flush_threshold_bytes;
  /// How long a delete's version is remembered.
  std::chrono::nanoseconds gc_deletes;
  /// Not positive if only requests refresh.
  std::chrono::nanoseconds refresh_interval;
  /// How long after its last search a shard stops refreshing. Negative if it never does.
  std::chrono::nanoseconds search_idle_after;
  std::size_t max_refresh_listeners;
  merge_policy merging;
};

}  // namespace troupe
