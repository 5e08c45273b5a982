#include "actors/cluster/metadata_edits.hpp"

#include <algorithm>

#include "actors/cluster/metadata_draft.hpp"
#include "actors/cluster/metadata_keys.hpp"
#include "actors/cluster/metadata_records.hpp"
#include "actors/cluster/names.hpp"
#include "engine/base/message.hpp"

namespace troupe {
namespace {

using change = schema::MetadataChange;

/// A node that is down while more indices than this are deleted keeps the files of the first.
constexpr std::size_t remembered_deletions = 500;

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
                                      const json_value& body, const uuid_set& finished) {
  const bool sets = request.isPutSettings() || request.isAddBlock();
  const settings update = sets ? requested_settings(request, body) : settings{};
  const bool preserve = request.isPutSettings() && request.getPutSettings().getPreserveExisting();
  std::vector<std::string> names;
  for (const index_ptr& index : targets_of(draft.state(), request)) {
    names.push_back(index->name);
    if (finished.contains(index->uuid))
      continue;
    if (sets)
      update_index_settings(draft, *index, update, preserve);
    else if (request.isPutMapping())
      merge_mapping(draft, *index, body.raw());
    else if (request.isDeleteIndices())
      delete_index(draft, *index);
    else
      set_closed(draft, *index, request.isCloseIndices());
  }
  return names;
}

/// The member with that id, or else the only one with that name.
member_ptr member_called(const cluster_state& state, std::string_view name) {
  if (member_ptr found = state.find_member(name))
    return found;
  const auto is_named = [name](const member_ptr& node) { return node->name == name; };
  const auto count = std::ranges::count_if(state.members(), is_named);
  if (count == 0)
    throw error({"resource_not_found_exception", 404}, "no such node [{}]", name);
  if (count > 1)
    throw error(errors::illegal_argument, "{} nodes are named [{}]; give an id", count, name);
  return *std::ranges::find_if(state.members(), is_named);
}

prepared_edit forget_node(const cluster_state& state, std::string_view name) {
  const member_ptr node = member_called(state, name);
  if (node->id == state.own_id() || (node->is_live && state.is_up(node->id)))
    throw error(errors::illegal_argument, "node [{}] is running; stop it first", name);
  prepared_edit prepared;
  prepared.writes = {
      {keys::node(node->id), ""}, {keys::live(node->id), ""}, {keys::receipt(node->id), ""}};
  return prepared;
}

std::vector<std::string> edit(metadata_draft& draft, change::Reader request,
                              const uuid_set& finished) {
  const std::string target{as_view(request.getTarget())};
  const json_document document{request.getBody().size() == 0 ? "{}" : as_view(request.getBody())};
  const json_value& body = document.root().as_object();
  switch (request.which()) {
    case change::CREATE_INDEX:
      return {create_index(draft, target, body)};
    case change::AUTO_CREATE_INDEX:
      auto_create_index(draft, target);
      return {target};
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
      return edit_indices(draft, request, body, finished);
  }
}

void remember_deletions(metadata_draft& draft) {
  std::vector<std::string> deleted = draft.state().globals().deleted_indices;
  std::size_t added = 0;
  for (const std::string& uuid : draft.changed_uuids()) {
    if (!draft.state().find_by_uuid(uuid)) {
      deleted.push_back(uuid);
      ++added;
    }
  }
  if (added == 0)
    return;
  const std::size_t kept = std::min(std::max(remembered_deletions, added), deleted.size());
  cluster_globals globals = draft.state().globals();
  globals.deleted_indices.assign(deleted.end() - static_cast<std::ptrdiff_t>(kept), deleted.end());
  draft.set_globals(std::move(globals));
}

}  // namespace

prepared_edit prepare_edit(const cluster_state& state, const node_context& context,
                           change::Reader request, const uuid_set& finished) {
  if (request.isForgetNode())
    return forget_node(state, as_view(request.getTarget()));
  metadata_draft draft{state, context};
  prepared_edit prepared;
  prepared.names = edit(draft, request, finished);
  remember_deletions(draft);

  const cluster_globals& before = state.globals();
  const cluster_globals& after = draft.state().globals();
  if (after.persistent != before.persistent || after.deleted_indices != before.deleted_indices)
    prepared.writes.push_back({keys::cluster, encode_globals(after)});
  if (after.transient != before.transient)
    prepared.writes.push_back({keys::transient, encode_transient(after.transient)});

  const bool may_split =
      state.origin().is_clustered && !request.isUpdateAliases() && !request.isDeleteIndices();
  std::size_t bytes = 0;
  for (const std::string& uuid : draft.changed_uuids()) {
    const index_ptr index = draft.state().find_by_uuid(uuid);
    std::string record = index ? encode_index(*index) : "";
    bytes += record.size() + bytes_per_write;
    if (may_split && bytes > commit_bytes && !prepared.uuids.empty()) {
      prepared.is_partial = true;
      break;
    }
    prepared.writes.push_back({keys::index(uuid), std::move(record)});
    prepared.uuids.insert(uuid);
  }
  return prepared;
}

}  // namespace troupe
