#include "actors/cluster/metadata_keeper.hpp"

#include <absl/cleanup/cleanup.h>

#include <algorithm>

#include "actors/cluster/metadata_draft.hpp"
#include "actors/cluster/metadata_records.hpp"
#include "actors/cluster/names.hpp"
#include "engine/base/message.hpp"

namespace troupe {
namespace {

using change = schema::MetadataChange;

constexpr std::string_view globals_key = "cluster";
constexpr std::string_view index_key_prefix = "index-";

void check_names_each_index(const cluster_state& state, std::string_view expression) {
  const auto names = split_list(expression);
  if (state.globals().settings.boolean("action.destructive_requires_name", true) &&
      (names.empty() || std::ranges::any_of(names, [](std::string_view name) {
         return name == "_all" || is_pattern(name);
       })))
    throw error(errors::illegal_argument, "Wildcard expressions or all indices are not allowed");
}

std::vector<index_ptr> targets_of(const cluster_state& state, change::Reader request) {
  const std::string_view expression = as_view(request.getTarget());
  if (request.isDeleteIndices())
    check_names_each_index(state, expression);
  if (request.isPutMapping() && request.getPutMapping().getWriteIndexOnly() &&
      state.find_alias(expression) != nullptr)
    return {resolve_for_write(state, expression).index};
  const auto chosen = request.getOptions();
  const resolve_options options{.ignore_unavailable = chosen.getIgnoreUnavailable(),
                                .allow_no_indices = chosen.getAllowNoIndices(),
                                .expand_open = chosen.getExpandOpen(),
                                .expand_closed = chosen.getExpandClosed(),
                                .expand_hidden = chosen.getExpandHidden(),
                                .forbid_closed = false,
                                .forbid_aliases = request.isDeleteIndices()};
  std::vector<index_ptr> indices;
  for (resolved_index& each : resolve_indices(state, expression, options))
    indices.push_back(std::move(each.index));
  return indices;
}

settings requested_settings(change::Reader request, const json_value& body) {
  if (request.isAddBlock())
    return settings{{{fmt::format("index.blocks.{}", as_view(request.getAddBlock())), "true"}}};
  const json_value* const wrapped = body.size() == 1 ? body.find("settings") : nullptr;
  settings update = read_index_settings(wrapped != nullptr ? *wrapped : body);
  if (update.entries().empty())
    throw validation_failure("no settings to update");
  return update;
}

/// Applies a request that treats each of several indices alike.
std::vector<std::string> edit_indices(metadata_draft& draft, change::Reader request,
                                      const json_value& body) {
  const bool sets = request.isPutSettings() || request.isAddBlock();
  const settings update = sets ? requested_settings(request, body) : settings{};
  const bool preserve = request.isPutSettings() && request.getPutSettings().getPreserveExisting();
  std::vector<std::string> names;
  for (const index_ptr& index : targets_of(draft.state(), request)) {
    if (sets)
      update_index_settings(draft, *index, update, preserve);
    else if (request.isPutMapping())
      merge_mapping(draft, *index, body.raw());
    else if (request.isDeleteIndices())
      delete_index(draft, *index);
    else
      set_closed(draft, *index, request.isCloseIndices());
    names.push_back(index->name);
  }
  return names;
}

std::vector<std::string> edit(metadata_draft& draft, change::Reader request) {
  const std::string target{as_view(request.getTarget())};
  const json_document document{request.getBody().size() == 0 ? "{}" : as_view(request.getBody())};
  const json_value& body = document.root().as_object();
  switch (request.which()) {
    case change::CREATE_INDEX:
      return {create_index(draft, target, body)};
    case change::AUTO_CREATE_INDEX:
      auto_create_index(draft, target);
      return {};
    case change::DYNAMIC_MAPPING:
      if (const index_ptr index = draft.state().find_by_uuid(target)) {
        merge_mapping(draft, *index, body.raw());
        return {};
      }
      throw no_such_index(target);
    case change::UPDATE_ALIASES:
      update_aliases(draft, body);
      return {};
    case change::PUT_CLUSTER_SETTINGS:
      update_cluster_settings(draft, body);
      return {};
    default:
      return edit_indices(draft, request, body);
  }
}

}  // namespace

void metadata_keeper::load() {
  store_->watch([this](std::span<const store_entry> entries) { adopt(entries); });
  if (!state_.globals().cluster_uuid.empty())
    return;
  // Shards that the metadata does not list are removed, so lost metadata must not pass for none.
  const std::string shards = context_.data_path + "/indices";
  if (context_.storage.exists(shards) && !context_.storage.list(shards).empty())
    throw error(errors::corrupt_index, "[{}] holds indices, but their metadata is missing", shards);
  cluster_globals globals;
  globals.cluster_uuid = context_.random_uuid();
  globals.node_id = context_.random_uuid();
  metadata_draft draft{state_, context_};
  draft.set_globals(std::move(globals));
  commit(draft);
}

std::vector<std::string> metadata_keeper::apply(change::Reader request) {
  metadata_draft draft{state_, context_};
  auto names = edit(draft, request);
  commit(draft);
  return names;
}

std::vector<std::string> metadata_keeper::take_changed_uuids() {
  return std::exchange(changed_uuids_, {});
}

void metadata_keeper::commit(const metadata_draft& draft) {
  std::vector<store_entry> entries;
  if (draft.globals_changed())
    entries.push_back({std::string{globals_key}, encode_globals(draft.state().globals())});
  for (const std::string& uuid : draft.changed_uuids()) {
    const index_ptr index = draft.state().find_by_uuid(uuid);
    entries.push_back({std::string{index_key_prefix} + uuid, index ? encode_index(*index) : ""});
  }
  if (entries.empty())
    return;
  for (store_entry& entry : entries) {
    if (const auto known = revisions_.find(entry.key); known != revisions_.end())
      entry.revision = known->second;
  }
  committing_ = &draft.state();
  const absl::Cleanup forget = [this] { committing_ = nullptr; };
  if (!store_->compare_and_swap(entries))
    throw error({"version_conflict_engine_exception", 409}, "the metadata changed meanwhile");
}

void metadata_keeper::adopt(std::span<const store_entry> entries) {
  for (const store_entry& entry : entries) {
    if (entry.revision == 0)
      revisions_.erase(entry.key);
    else
      revisions_[entry.key] = entry.revision;
    if (entry.key != globals_key)
      adopt_index(entry.key.substr(index_key_prefix.size()), entry);
    else
      state_.set_globals(committing_ != nullptr ? committing_->globals()
                                                : decode_globals(entry.value));
  }
}

void metadata_keeper::adopt_index(const std::string& uuid, const store_entry& entry) {
  if (!entry.value.empty())
    state_.put(committing_ != nullptr
                   ? committing_->find_by_uuid(uuid)
                   : std::make_shared<const index_state>(decode_index(entry.value)));
  else if (state_.find_by_uuid(uuid))
    state_.remove(uuid);
  changed_uuids_.push_back(uuid);
}

}  // namespace troupe
