#include "actors/cluster/metadata_records.hpp"

#include "actors/runtime/wire.hpp"
#include "engine/mapping/mapping.hpp"

namespace troupe {
namespace {

using stored_choice = schema::IndexMetadata::Choice;
using stored_state = schema::PlacementRecord::State;

static_assert(static_cast<int>(stored_state::FAILED) == static_cast<int>(copy_state::failed));

template <class T>
message<T> read_record(std::string_view record) {
  return message_cast<T>(unflatten_message(record));
}

unsigned size_of(const auto& container) {
  return static_cast<unsigned>(container.size());
}

stored_choice encode_choice(std::optional<bool> value) {
  if (!value)
    return stored_choice::UNSET;
  return *value ? stored_choice::YES : stored_choice::NO;
}

std::optional<bool> decode_choice(stored_choice value) {
  return value == stored_choice::UNSET ? std::nullopt : std::optional{value == stored_choice::YES};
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

void encode_run(schema::NodeRun::Builder out, const node_run& node) {
  out.setId(node.id);
  out.setRun(node.run);
}

node_run decode_run(schema::NodeRun::Reader in) {
  return {std::string{as_view(in.getId())}, in.getRun()};
}

void encode_runs(capnp::List<schema::NodeRun>::Builder out, const std::vector<node_run>& nodes) {
  for (unsigned i = 0; i < out.size(); ++i)
    encode_run(out[i], nodes[i]);
}

std::vector<node_run> decode_runs(capnp::List<schema::NodeRun>::Reader in) {
  std::vector<node_run> nodes;
  for (const auto node : in)
    nodes.push_back(decode_run(node));
  return nodes;
}

void encode_tenure(schema::PlacementRecord::Tenure::Builder out, tenure value) {
  out.setRun(value.run);
  out.setOpening(value.opening);
}

tenure decode_tenure(schema::PlacementRecord::Tenure::Reader in) {
  return {in.getRun(), in.getOpening()};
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
  record->setTimesOpened(index.times_opened);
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

index_state decode_index(std::string_view record, const index_state* before) {
  const auto in = read_record<schema::IndexMetadata>(record);
  index_state index;
  index.uuid = as_view(in->getUuid());
  index.name = as_view(in->getName());
  index.closed = in->getClosed();
  index.adopt_settings(decode_settings(in->getSettings()));
  const std::string_view json = as_view(in->getMapping());
  const bool maps_as_before =
      before != nullptr && before->settings == index.settings && before->mapping->json() == json;
  index.mapping = maps_as_before ? before->mapping : mapping::restore(index.settings, json);
  index.mapping_version = in->getMappingVersion();
  index.times_opened = in->getTimesOpened();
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
  record->setEpoch(globals.epoch);
  encode_settings(record->initPersistentSettings(size_of(globals.persistent.entries())),
                  globals.persistent);
  auto deleted = record->initDeletedIndices(size_of(globals.deleted_indices));
  for (unsigned i = 0; i < deleted.size(); ++i)
    deleted.set(i, globals.deleted_indices[i]);
  return flatten_message(record->asReader());
}

cluster_globals decode_globals(std::string_view record) {
  const auto in = read_record<schema::ClusterMetadata>(record);
  cluster_globals globals;
  globals.cluster_uuid = as_view(in->getUuid());
  globals.epoch = in->getEpoch();
  globals.persistent = decode_settings(in->getPersistentSettings());
  for (const auto uuid : in->getDeletedIndices())
    globals.deleted_indices.emplace_back(as_view(uuid));
  return globals;
}

std::string encode_transient(const settings& values) {
  message_builder<schema::TransientSettings> record;
  encode_settings(record->initSettings(size_of(values.entries())), values);
  return flatten_message(record->asReader());
}

settings decode_transient(std::string_view record) {
  return decode_settings(read_record<schema::TransientSettings>(record)->getSettings());
}

std::string encode_founding(std::uint64_t rebuilt_from) {
  message_builder<schema::FoundingRecord> record;
  record->setRebuiltFrom(rebuilt_from);
  return flatten_message(record->asReader());
}

std::uint64_t decode_founding(std::string_view record) {
  return read_record<schema::FoundingRecord>(record)->getRebuiltFrom();
}

std::string encode_member(const member& node) {
  message_builder<schema::MemberRecord> record;
  record->setId(node.id);
  record->setRun(node.run);
  record->setName(node.name);
  record->setZone(node.zone);
  record->setTransportAddress(node.transport_address);
  record->setHttpAddress(node.http_address);
  record->setRemoteAddress(node.remote_address);
  record->setVersion(node.version);
  record->setHoldsData(node.holds_data);
  return flatten_message(record->asReader());
}

member decode_member(std::string_view record) {
  const auto in = read_record<schema::MemberRecord>(record);
  member node;
  node.id = as_view(in->getId());
  node.run = in->getRun();
  node.name = as_view(in->getName());
  node.zone = as_view(in->getZone());
  node.transport_address = as_view(in->getTransportAddress());
  node.http_address = as_view(in->getHttpAddress());
  node.remote_address = as_view(in->getRemoteAddress());
  node.version = as_view(in->getVersion());
  node.holds_data = in->getHoldsData();
  return node;
}

std::string encode_liveness(const liveness& sign) {
  message_builder<schema::LivenessRecord> record;
  record->setRun(sign.run);
  encode_runs(record->initLost(size_of(sign.lost)), sign.lost);
  return flatten_message(record->asReader());
}

liveness decode_liveness(std::string_view record) {
  const auto in = read_record<schema::LivenessRecord>(record);
  return {in->getRun(), decode_runs(in->getLost())};
}

std::string encode_allocation(const allocator_record& allocation) {
  message_builder<schema::AllocatorRecord> record;
  encode_run(record->initHolder(), allocation.holder);
  encode_runs(record->initDown(size_of(allocation.down)), allocation.down);
  return flatten_message(record->asReader());
}

allocator_record decode_allocation(std::string_view record) {
  const auto in = read_record<schema::AllocatorRecord>(record);
  return {decode_run(in->getHolder()), decode_runs(in->getDown())};
}

std::string encode_placement(const shard_placement& placement) {
  message_builder<schema::PlacementRecord> record;
  record->setPrimaryTerm(placement.primary_term);
  record->setPrimary(placement.primary);
  encode_tenure(record->initGranted(), placement.granted);
  record->setSuccessor(placement.successor);
  record->setLastAssignment(placement.last_assignment);
  auto copies = record->initCopies(size_of(placement.copies));
  for (unsigned i = 0; i < copies.size(); ++i) {
    const shard_copy& copy = placement.copies[i];
    copies[i].setNode(copy.node);
    copies[i].setAssignment(copy.assignment);
    copies[i].setState(static_cast<stored_state>(copy.state));
    encode_tenure(copies[i].initStarted(), copy.started);
    copies[i].setIsLeaving(copy.is_leaving);
    copies[i].setFailure(copy.failure);
    copies[i].setFailures(copy.failures);
  }
  return flatten_message(record->asReader());
}

shard_placement decode_placement(std::string_view record) {
  const auto in = read_record<schema::PlacementRecord>(record);
  shard_placement placement;
  placement.primary_term = in->getPrimaryTerm();
  placement.primary = as_view(in->getPrimary());
  placement.granted = decode_tenure(in->getGranted());
  placement.successor = as_view(in->getSuccessor());
  placement.last_assignment = in->getLastAssignment();
  for (const auto stored : in->getCopies()) {
    shard_copy& copy = placement.copies.emplace_back();
    copy.node = as_view(stored.getNode());
    copy.assignment = stored.getAssignment();
    copy.state = static_cast<copy_state>(stored.getState());
    copy.started = decode_tenure(stored.getStarted());
    copy.is_leaving = stored.getIsLeaving();
    copy.failure = as_view(stored.getFailure());
    copy.failures = stored.getFailures();
  }
  return placement;
}

void encode_entry(schema::MetadataEntry::Builder out, const store_entry& entry) {
  out.setKey(entry.key);
  out.setValue(as_data(entry.value));
  out.setRevision(entry.revision);
}

store_entry decode_entry(schema::MetadataEntry::Reader in) {
  return {std::string{as_view(in.getKey())}, std::string{as_view(in.getValue())}, in.getRevision()};
}

}  // namespace troupe
