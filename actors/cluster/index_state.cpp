#include "actors/cluster/index_state.hpp"

#include <algorithm>

#include "actors/cluster/blocks.hpp"

namespace troupe {

const index_alias* index_state::find_alias(std::string_view alias) const noexcept {
  const auto found = std::ranges::lower_bound(aliases, alias, {}, &index_alias::name);
  return found != aliases.end() && found->name == alias ? &*found : nullptr;
}

void index_state::adopt_settings(troupe::settings values) {
  settings = std::move(values);
  const auto count = [this](std::string_view key, std::uint32_t fallback) {
    return static_cast<std::uint32_t>(settings.integer(key, fallback));
  };
  routing.shards = count("index.number_of_shards", 1);
  routing.routing_shards = count("index.number_of_routing_shards",
                                 shard_routing::default_routing_shards(routing.shards));
  routing.partition_size = count("index.routing_partition_size", 1);
  replicas = count("index.number_of_replicas", 1);
  hidden = settings.boolean("index.hidden", false);
  blocks = blocks_set_by(settings);
}

}  // namespace troupe
