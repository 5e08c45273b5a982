#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "actors/cluster/cluster_state.hpp"
#include "actors/cluster/metadata_store.hpp"
#include "schema/metadata.capnp.h"

// The metadata as the values of the store: see schema/metadata.capnp.
namespace troupe {

[[nodiscard]] std::string encode_index(const index_state& index);
/// Shares the mapping of `before`, which may be null, if that has not changed.
[[nodiscard]] index_state decode_index(std::string_view record, const index_state* before);

/// These leave out the transient settings, and what follows from the settings.
[[nodiscard]] std::string encode_globals(const cluster_globals& globals);
[[nodiscard]] cluster_globals decode_globals(std::string_view record);

[[nodiscard]] std::string encode_transient(const settings& values);
[[nodiscard]] settings decode_transient(std::string_view record);

[[nodiscard]] std::string encode_founding(std::uint64_t rebuilt_from);
[[nodiscard]] std::uint64_t decode_founding(std::string_view record);

/// These leave out what `liveness` says.
[[nodiscard]] std::string encode_member(const member& node);
[[nodiscard]] member decode_member(std::string_view record);

struct liveness {
  std::uint64_t run = 0;
  std::vector<node_run> lost;
};

[[nodiscard]] std::string encode_liveness(const liveness& sign);
[[nodiscard]] liveness decode_liveness(std::string_view record);

[[nodiscard]] std::string encode_allocation(const allocator_record& allocation);
[[nodiscard]] allocator_record decode_allocation(std::string_view record);

[[nodiscard]] std::string encode_placement(const shard_placement& placement);
[[nodiscard]] shard_placement decode_placement(std::string_view record);

void encode_entry(schema::MetadataEntry::Builder out, const store_entry& entry);
[[nodiscard]] store_entry decode_entry(schema::MetadataEntry::Reader in);

}  // namespace troupe
