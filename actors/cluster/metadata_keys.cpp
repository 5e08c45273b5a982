#include "actors/cluster/metadata_keys.hpp"

#include <fmt/format.h>

#include "engine/base/units.hpp"

namespace troupe {

std::string keys::index(std::string_view uuid) {
  return fmt::format("{}{}", index_prefix, uuid);
}

std::string keys::shard(std::string_view uuid, std::uint32_t number) {
  return fmt::format("{}{}-{}", shard_prefix, uuid, number);
}

std::string keys::node(std::string_view id) {
  return fmt::format("{}{}", node_prefix, id);
}

std::string keys::live(std::string_view id) {
  return fmt::format("{}{}", live_prefix, id);
}

std::string keys::receipt(std::string_view id) {
  return fmt::format("receipt-{}", id);
}

keys::shard_name keys::parse_shard(std::string_view key) {
  key.remove_prefix(shard_prefix.size());
  const std::size_t dash = key.rfind('-');
  return {key.substr(0, dash),
          static_cast<std::uint32_t>(parse_integer(key.substr(dash + 1), "shard"))};
}

void apply_entry(store_contents& contents, store_entry entry) {
  if (entry.value.empty()) {
    contents.erase(entry.key);
    return;
  }
  store_entry& place = contents[entry.key];
  place = std::move(entry);
}

void apply_changes(store_contents& contents, const store_contents& changes) {
  for (const auto& [key, entry] : changes)
    apply_entry(contents, entry);
}

store_contents difference(const store_contents& from, const store_contents& to) {
  store_contents changes;
  for (const auto& [key, entry] : from) {
    if (!to.contains(key))
      changes[key].key = key;
  }
  for (const auto& [key, entry] : to) {
    const store_entry& before = entry_of(from, key);
    if (before.revision != entry.revision || before.value != entry.value)
      changes[key] = entry;
  }
  return changes;
}

const store_entry& entry_of(const store_contents& contents, std::string_view key) {
  static const store_entry absent;
  const auto found = contents.find(key);
  return found == contents.end() ? absent : found->second;
}

}  // namespace troupe
