#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "actors/protocol/search.hpp"

// When a search begins again, and how.
namespace troupe {

/// The plan for the next attempt, if one is due. Failures that the client would tolerate are worth
/// fewer attempts, so that a cluster which has lost a shard still answers promptly.
[[nodiscard]] std::optional<search_plan> plan_retry(const search_plan& failed,
                                                    const std::vector<shard_failure>& failures,
                                                    bool are_tolerable,
                                                    std::chrono::steady_clock::time_point now);

/// How long to wait before the attempt that follows this many others.
[[nodiscard]] std::chrono::milliseconds pause_before_retry(std::uint32_t retries);

/// `scope`, with the copies that have failed put last.
[[nodiscard]] scope_ptr avoiding(scope_ptr scope, const std::vector<shard_failure>& failures);

}  // namespace troupe
