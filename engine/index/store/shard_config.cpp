#include "engine/index/store/shard_config.hpp"

#include <absl/strings/match.h>

#include <algorithm>
#include <utility>

namespace troupe {
namespace {

using namespace std::chrono_literals;

std::uint64_t size_setting(const settings& values, std::string_view key, std::uint64_t fallback) {
  return static_cast<std::uint64_t>(values.bytes(key, static_cast<std::int64_t>(fallback)));
}

merge_policy read_merge_policy(const settings& values) {
  merge_policy policy;
  policy.segments_per_tier = static_cast<std::size_t>(std::clamp(
      values.real("segments_per_tier", static_cast<double>(policy.segments_per_tier)), 2.0, 1e6));
  policy.floor_bytes = size_setting(values, "floor_segment", policy.floor_bytes);
  policy.max_bytes = size_setting(values, "max_merged_segment", policy.max_bytes);
  policy.deleted_share_allowed =
      values.real("deletes_pct_allowed", policy.deleted_share_allowed * 100) / 100;
  policy.deleted_share_kept_by_expunge =
      values.real("expunge_deletes_allowed", policy.deleted_share_kept_by_expunge * 100) / 100;
  return policy;
}

}  // namespace

shard_config::shard_config(settings values, std::shared_ptr<const mapping> fields,
                           std::int64_t primary_term, std::uint64_t mapping_version)
    : index_settings(std::move(values)),
      fields(std::move(fields)),
      mapping_version(mapping_version),
      primary_term(primary_term),
      sync_each_request(!absl::EqualsIgnoreCase(
          std::string{index_settings.text("index.translog.durability")}, "async")),
      sync_interval(index_settings.duration("index.translog.sync_interval", 5s)),
      flush_threshold_bytes(size_setting(index_settings, "index.translog.flush_threshold_size",
                                         std::uint64_t{512} << 20)),
      gc_deletes(index_settings.duration("index.gc_deletes", 60s)),
      refresh_interval(index_settings.duration("index.refresh_interval", 1s)),
      search_idle_after(index_settings.contains("index.refresh_interval")
                            ? -1ns
                            : index_settings.duration("index.search.idle.after", 30s)),
      max_refresh_listeners(
          static_cast<std::size_t>(index_settings.integer("index.max_refresh_listeners", 1000))),
      merging(read_merge_policy(index_settings.under("index.merge.policy."))) {}

}  // namespace troupe
