#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "engine/aggregate/collector.hpp"
#include "engine/aggregate/merger.hpp"

// For each owner, a shard writes its total, its best score and its number of hits, and then each
// hit: its document's number, its JSON, and for each sort key a `top_hit_value` and what that
// announces.
namespace troupe {
struct hits_request;
}

namespace troupe::aggregate {

enum class top_hit_value : std::uint8_t { missing, integer, unsigned_key, real, term };

/// The hits are documents at `nested_path`. Both borrow their arguments.
[[nodiscard]] std::unique_ptr<collector> make_top_hits_collector(const hits_request& wanted,
                                                                 std::string_view nested_path,
                                                                 shard_scope& shard);
[[nodiscard]] std::unique_ptr<merger> make_top_hits_merger(const hits_request& wanted,
                                                           merge_scope& scope);

}  // namespace troupe::aggregate
