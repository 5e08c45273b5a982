#include "actors/cluster/metadata_records.hpp"

#include "actors/runtime/wire.hpp"
#include "engine/mapping/mapping.hpp"
#include "schema/metadata.capnp.h"

namespace troupe {
namespace {

using choice = schema::IndexMetadata::Choice;

unsigned size_of(const auto& container) {
  return static_cast<unsigned>(container.size());
}

choice encode_choice(std::optional<bool> value) {
  if (!value)
    return choice::UNSET;
  return *value ? choice::YES : choice::NO;
}

std::optional<bool> decode_choice(choice value) {
  return value == choice::UNSET ? std::nullopt : std::optional{value == choice::YES};
}

void encode_settings(capnp::List<schema::Setting>::Builder out, const settings& values) {
  unsigned next = 0;
  for (const auto& [key, value] : values.entries()) {
    auto setting = out[next++];
    setting.setKey(key);
    if (const auto* items = std::get_if<std::vector<std::string>>(&value)) {
      auto list = setting.initList(size_of(*items));
      for (unsigned i = 0; i < list.size(); ++i)
        list.set(i, (*items)[i]);
    } else {
      setting.setText(std::get<std::string>(value));
    }
  }
}

settings decode_settings(capnp::List<schema::Setting>::Reader in) {
  settings values;
  for (const auto setting : in) {
    std::string key{as_view(setting.getKey())};
    if (setting.isText()) {
      values.set(std::move(key), std::string{as_view(setting.getText())});
      continue;
    }
    std::vector<std::string> items;
    for (const auto item : setting.getList())
      items.emplace_back(as_view(item));
    values.set(std::move(key), std::move(items));
  }
  return values;
}

}  // namespace

std::string encode_index(const index_state& index) {
  message_builder<schema::IndexMetadata> record;
  record->setUuid(index.uuid);
  record->setName(index.name);
  record->setClosed(index.closed);
  encode_settings(record->initSettings(size_of(index.settings.entries())), index.settings);
  record->setMapping(index.mapping->json());
  record->setMappingVersion(index.mapping_version);
  record->setPrimaryTerms({index.primary_terms.data(), index.primary_terms.size()});
  auto aliases = record->initAliases(size_of(index.aliases));
  for (unsigned i = 0; i < aliases.size(); ++i) {
    const index_alias& alias = index.aliases[i];
    aliases[i].setName(alias.name);
    aliases[i].setFilter(alias.filter);
    aliases[i].setIndexRouting(alias.index_routing);
    aliases[i].setSearchRouting(alias.search_routing);
    aliases[i].setIsWriteIndex(encode_choice(alias.is_write_index));
    aliases[i].setIsHidden(encode_choice(alias.is_hidden));
  }
  return flatten_message(record->asReader());
}

index_state decode_index(std::string_view record) {
  const auto in = message_cast<schema::IndexMetadata>(unflatten_message(record));
  index_state index;
  index.uuid = as_view(in->getUuid());
  index.name = as_view(in->getName());
  index.closed = in->getClosed();
  index.adopt_settings(decode_settings(in->getSettings()));
  index.mapping = mapping::restore(index.settings, as_view(in->getMapping()));
  index.mapping_version = in->getMappingVersion();
  for (const std::uint64_t term : in->getPrimaryTerms())
    index.primary_terms.push_back(term);
  for (const auto stored : in->getAliases()) {
    index_alias& alias = index.aliases.emplace_back();
    alias.name = as_view(stored.getName());
    alias.filter = as_view(stored.getFilter());
    alias.index_routing = as_view(stored.getIndexRouting());
    alias.search_routing = as_view(stored.getSearchRouting());
    alias.is_write_index = decode_choice(stored.getIsWriteIndex());
    alias.is_hidden = decode_choice(stored.getIsHidden());
  }
  return index;
}

std::string encode_globals(const cluster_globals& globals) {
  message_builder<schema::ClusterMetadata> record;
  record->setUuid(globals.cluster_uuid);
  record->setNodeId(globals.node_id);
  encode_settings(record->initPersistentSettings(size_of(globals.persistent.entries())),
                  globals.persistent);
  return flatten_message(record->asReader());
}

cluster_globals decode_globals(std::string_view record) {
  const auto in = message_cast<schema::ClusterMetadata>(unflatten_message(record));
  cluster_globals globals;
  globals.cluster_uuid = as_view(in->getUuid());
  globals.node_id = as_view(in->getNodeId());
  globals.persistent = decode_settings(in->getPersistentSettings());
  globals.combine_settings();
  return globals;
}

}  // namespace troupe
