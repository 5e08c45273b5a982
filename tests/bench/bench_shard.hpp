#pragma once

#include <absl/functional/function_ref.h>

#include <string>
#include <string_view>

#include "engine/base/json.hpp"
#include "engine/index/store/shard_store.hpp"

namespace troupe {

/// Visits the member `key` of each line of an NDJSON file.
void for_each_member(const std::string& path, std::string_view key,
                     absl::FunctionRef<void(const json_value&)> visit);

/// Opens the shard in `directory` with a node's default settings. If it is empty, first writes the
/// `body` of each line of `corpus` to it. The result is one merged segment.
[[nodiscard]] shard_snapshot open_bench_shard(const std::string& corpus,
                                              const std::string& directory);

}  // namespace troupe
