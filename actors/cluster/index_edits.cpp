#include <fmt/format.h>

#include "actors/cluster/blocks.hpp"
#include "actors/cluster/dated_names.hpp"
#include "actors/cluster/metadata_draft.hpp"
#include "actors/cluster/names.hpp"
#include "engine/analysis/word_files.hpp"
#include "engine/base/wildcard.hpp"
#include "engine/mapping/mapping.hpp"

namespace troupe {
namespace {

/// What Elasticsearch 8.19 writes under `index.version.created`.
constexpr std::string_view created_version = "8536000";

void check_name_is_free(const cluster_state& state, std::string_view name) {
  check_index_name(name);
  if (const index_ptr index = state.find(name))
    throw error({"resource_already_exists_exception", 400}, "index [{}/{}] already exists", name,
                index->uuid)
        .with("index_uuid", index->uuid)
        .with("index", index->name);
  if (state.find_alias(name) != nullptr)
    throw invalid_index_name(name, "already exists as alias");
}

settings with_word_files(const metadata_draft& draft, settings values) {
  const node_context& context = draft.context();
  return word_folder{context.storage, context.data_path}.with_files(std::move(values));
}

settings initial_settings(const metadata_draft& draft, const index_state& index,
                          std::string_view provided_name, const settings& chosen) {
  settings values{{{"index.number_of_shards", "1"},
                   {"index.number_of_replicas", "1"},
                   {"index.creation_date", std::to_string(draft.context().wall_millis())}}};
  for (const auto& [key, value] : chosen.entries()) {
    if (!std::holds_alternative<std::monostate>(value))
      values.set(key, value);
  }
  // A definition that was copied from another index may bring its own values for these.
  values.set("index.uuid", index.uuid);
  values.set("index.provided_name", std::string{provided_name});
  values.set("index.version.created", std::string{created_version});
  expand_replicas(values, count_data_nodes(draft.state()));
  return with_word_files(draft, std::move(values));
}

void check_routing(const index_state& index) {
  const shard_routing& routing = index.routing;
  if (routing.routing_shards < routing.shards)
    throw error(errors::illegal_argument,
                "index.number_of_routing_shards [{}] must be >= index.number_of_shards [{}]",
                routing.routing_shards, routing.shards);
  if (routing.routing_shards % routing.shards != 0)
    throw error(errors::illegal_argument,
                "the number of source shards [{}] must be a factor of [{}]", routing.shards,
                routing.routing_shards);
  if (routing.partition_size == 1)
    return;
  if (routing.partition_size >= routing.routing_shards)
    throw error(errors::illegal_argument,
                "routing partition size [{}] should be a positive number less than the number of "
                "routing shards [{}] for [{}]",
                routing.partition_size, routing.routing_shards, index.name);
  if (!index.mapping->routing_required())
    throw error(errors::illegal_argument,
                "mapping type [_doc] must have routing required for partitioned index [{}]",
                index.name);
}

void check_active_shards(const index_state& index) {
  constexpr std::string_view key = "index.write.wait_for_active_shards";
  if (index.settings.text(key) == "all")
    return;
  const std::int64_t copies = std::int64_t{index.replicas} + 1;
  if (const std::int64_t wanted = index.settings.integer(key, 1); wanted < 0 || wanted > copies)
    throw error(
        errors::illegal_argument,
        "invalid [{}] of [{}]: it must be [all], or from 0 to the number of shard copies [{}]", key,
        wanted, copies);
}

void check_shard_limit(const cluster_state& state, const index_state& index) {
  const index_ptr before = state.find_by_uuid(index.uuid);
  const std::uint64_t had = before ? before->open_shard_copies() : 0;
  if (index.open_shard_copies() <= had)
    return;
  const std::uint64_t added = index.open_shard_copies() - had;
  const auto limit = static_cast<std::uint64_t>(
      state.globals().settings.integer("cluster.max_shards_per_node", 1000) *
      count_data_nodes(state));
  if (state.open_shard_copies() + added > limit)
    throw error({"validation_exception", 400},
                "Validation Failed: 1: this action would add [{}] shards, but this cluster "
                "currently has [{}]/[{}] maximum normal shards open; see the setting "
                "[cluster.max_shards_per_node];",
                added, state.open_shard_copies(), limit);
}

/// Why `action.auto_create_index` forbids the name. Empty if it does not.
std::string auto_create_objection(const settings& values, std::string_view name) {
  constexpr std::string_view key = "action.auto_create_index";
  const auto rules = values.list(key);
  if (rules.empty() || rules.front() == "true")
    return {};
  if (rules.front() == "false")
    return "is [false]";
  for (const std::string_view rule : rules) {
    const bool forbids = rule.starts_with('-');
    if (matches_wildcard(rule.substr(forbids || rule.starts_with('+') ? 1 : 0), name))
      return forbids
                 ? fmt::format("contains [{}] which forbids automatic creation of the index", rule)
                 : "";
  }
  return fmt::format("([{}]) doesn't match", fmt::join(rules, ","));
}

}  // namespace

void put_checked(metadata_draft& draft, index_state index) {
  check_routing(index);
  check_active_shards(index);
  check_shard_limit(draft.state(), index);
  draft.put(std::move(index));
}

std::string create_index(metadata_draft& draft, std::string_view provided_name,
                         const json_value& body) {
  check_blocks(draft.state(), index_access::metadata_write);
  for (const json_value& member : body) {
    if (member.key() != "settings" && member.key() != "mappings" && member.key() != "aliases")
      throw error(errors::parse, "unknown key [{}] for create index", member.key());
    if (!member.is(json_kind::object))
      throw error(errors::parse, "key [{}] must be an object", member.key());
  }
  std::string name{provided_name};
  resolve_dated_names(name, draft.context());
  check_name_is_free(draft.state(), name);
  const json_value* const chosen = body.find("settings");
  const json_value* const mappings = body.find("mappings");

  index_state index;
  index.uuid = draft.context().random_uuid();
  index.name = name;
  index.adopt_settings(initial_settings(
      draft, index, provided_name, chosen != nullptr ? read_index_settings(*chosen) : settings{}));
  index.mapping = mapping::create(index.settings, mappings != nullptr ? mappings->raw() : "");
  put_checked(draft, std::move(index));
  if (const json_value* const aliases = body.find("aliases"))
    add_aliases(draft, name, *aliases);
  return name;
}

void auto_create_index(metadata_draft& draft, std::string_view name) {
  const cluster_state& state = draft.state();
  if (state.find(name) || state.find_alias(name) != nullptr)
    return;
  if (const auto objection = auto_create_objection(state.globals().settings, name);
      !objection.empty())
    throw error(errors::index_not_found, "no such index [{}] and [action.auto_create_index] {}",
                name, objection)
        .with("index_uuid", "_na_")
        .with("index", std::string{name});
  create_index(draft, name, json_document{"{}"}.root());
}

void delete_index(metadata_draft& draft, const index_state& index) {
  check_blocks(draft.state(), index, index_access::remove);
  draft.remove(index);
}

void set_closed(metadata_draft& draft, const index_state& index, bool closed) {
  check_blocks(draft.state(), index, index_access::metadata_write);
  if (closed && !draft.state().globals().settings.boolean("cluster.indices.close.enable", true))
    throw error(errors::illegal_argument,
                "closing indices is disabled - set [cluster.indices.close.enable: true] to enable "
                "it");
  if (index.closed == closed)
    return;
  index_state changed = index;
  changed.closed = closed;
  if (!closed) {
    ++changed.times_opened;
    changed.adopt_settings(with_word_files(draft, index.settings));
    if (changed.settings != index.settings)
      changed.mapping = mapping::restore(changed.settings, index.mapping->json());
  }
  put_checked(draft, std::move(changed));
}

void merge_mapping(metadata_draft& draft, const index_state& index, std::string_view update) {
  check_blocks(draft.state(), index, index_access::metadata_write);
  auto merged = index.mapping->merge(update);
  if (merged->json() == index.mapping->json())
    return;
  index_state changed = index;
  changed.mapping = std::move(merged);
  ++changed.mapping_version;
  put_checked(draft, std::move(changed));
}

}  // namespace troupe
