#include "actors/cluster/read_preference.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/base/error.hpp"
#include "engine/base/split.hpp"
#include "engine/base/units.hpp"

namespace troupe {
namespace {

using enum read_preference::kind;

constexpr auto kinds = std::to_array<std::pair<std::string_view, read_preference::kind>>({
    {"_local", local},
    {"_only_local", only_local},
    {"_prefer_nodes", prefer_nodes},
    {"_only_nodes", only_nodes},
    {"_primary", primary},
    {"_primary_first", primary_first},
    {"_replica", replica},
    {"_replica_first", replica_first},
});

}  // namespace

read_preference read_preference::parse(std::string_view text) {
  read_preference parsed;
  if (text.starts_with("_shards:")) {
    take_until(':', text);
    parsed.shards.emplace();
    for (std::string_view list = take_until('|', text); !list.empty();)
      parsed.shards->push_back(parse_integer(take_until(',', list), "preference"));
    std::ranges::sort(*parsed.shards);
  }
  if (text.starts_with('_')) {
    const std::string_view name = take_until(':', text);
    const auto found = std::ranges::find(kinds, name, [](const auto& row) { return row.first; });
    if (found == kinds.end())
      throw error{errors::illegal_argument, "no Preference for [{}]", name};
    parsed.what = found->second;
    if (text.empty() && (parsed.what == prefer_nodes || parsed.what == only_nodes))
      throw error{errors::illegal_argument, "the preference [{}] names no node", name};
  } else if (!text.empty()) {
    parsed.what = custom;
  }
  parsed.argument = text;
  return parsed;
}

bool read_preference::includes_shard(std::uint32_t number) const noexcept {
  return !shards || std::ranges::binary_search(*shards, std::int64_t{number});
}

bool read_preference::is_strict() const noexcept {
  return what == only_local || what == only_nodes || what == primary || what == replica;
}

}  // namespace troupe
