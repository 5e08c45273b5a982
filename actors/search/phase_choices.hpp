#pragma once

#include <cstdint>
#include <string_view>

#include "actors/protocol/search.hpp"

// What a coordinator makes of its plan.
namespace troupe {

[[nodiscard]] const hits_request& hits_wanted(const search_plan& plan);
[[nodiscard]] bool matches_everything(const search_request& request);
[[nodiscard]] bool is_profiled(const search_plan& plan);

[[nodiscard]] bool should_pool_statistics(const search_plan& plan);
[[nodiscard]] bool should_pre_filter(const search_plan& plan);
[[nodiscard]] bool should_survey_groups(const search_plan& plan);

void write_target(schema::Target::Builder out, const search_plan& plan, std::uint32_t slot,
                  const view_pin& pin, std::string_view node_id);

/// Why shards' failures leave no acceptable answer. Empty if they leave one.
[[nodiscard]] std::string_view objection_to(const shard_tally& shards,
                                            const search_options& options);

}  // namespace troupe
