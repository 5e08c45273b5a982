#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

#include "actors/cluster/blocks.hpp"
#include "actors/cluster/known_settings.hpp"
#include "actors/cluster/metadata_draft.hpp"
#include "actors/cluster/names.hpp"
#include "engine/analysis/word_files.hpp"
#include "engine/base/units.hpp"
#include "engine/base/wildcard.hpp"
#include "engine/mapping/mapping.hpp"

namespace troupe {
namespace {

bool is_reset(const settings::value& value) {
  return std::holds_alternative<std::monostate>(value);
}

/// Checks every entry against `table`, and lowers the case of choices. A reset may be a pattern.
/// `unknown(key)` gives the error for a key that is not in the table.
settings checked(const settings& update, setting_table table, const auto& unknown) {
  settings result = update;
  for (const auto& [key, value] : update.entries()) {
    if (is_reset(value) && is_pattern(key))
      continue;
    const known_setting* const row = find_setting(table, key);
    if (row == nullptr)
      throw unknown(key);
    if (is_reset(value))
      continue;
    if (row->type == setting_type::choice)
      result.set(key, absl::AsciiStrToLower(std::string{update.text(key)}));
    row->check(result, key);
  }
  return result;
}

/// `current` after `update`. A reset by pattern spares the keys that `may_reset` refuses.
settings updated(const settings& current, const settings& update, const auto& may_reset) {
  settings::entry_map entries = current.entries();
  for (const auto& change : update.entries()) {
    if (!is_reset(change.second))
      entries.insert_or_assign(change.first, change.second);
    else if (!is_pattern(change.first))
      entries.erase(change.first);
    else
      std::erase_if(entries, [&](const auto& entry) {
        return matches_wildcard(change.first, entry.first) && !update.contains(entry.first) &&
               may_reset(entry.first);
      });
  }
  return settings{std::move(entries)};
}

/// So that a block never stands in the way of lifting it.
bool changes_only_blocks(const settings& update) {
  return std::ranges::all_of(update.entries(), [](const auto& entry) {
    return entry.first.starts_with("index.blocks.") || entry.first.starts_with("cluster.blocks.");
  });
}

setting_scope scope_of(std::string_view key) {
  const known_setting* const row = find_setting(known_index_settings(), key);
  return row == nullptr ? setting_scope::dynamic : row->scope;
}

bool may_change(const index_state& index, std::string_view key) {
  if (key.starts_with(word_file_prefix))
    return false;
  const setting_scope scope = scope_of(key);
  return scope == setting_scope::dynamic || (scope == setting_scope::closed && index.closed);
}

void check_may_change(const index_state& index, const settings& update) {
  std::vector<std::string_view> refused;
  for (const auto& entry : update.entries()) {
    if (!may_change(index, entry.first))
      refused.emplace_back(entry.first);
  }
  if (refused.empty())
    return;
  if (index.closed)
    throw error(errors::illegal_argument, "final {} setting [{}], not updateable", index.name,
                refused.front());
  throw error(errors::illegal_argument,
              "Can't update non dynamic settings [[{}]] for open indices [[{}/{}]]",
              fmt::join(refused, ", "), index.name, index.uuid);
}

}  // namespace

settings read_index_settings(const json_value& object) {
  const settings written = settings::from_json(object);
  settings prefixed;
  for (const auto& [key, value] : written.entries())
    prefixed.set(key.starts_with("index.") ? key : "index." + key, value);
  return checked(prefixed, known_index_settings(), [](std::string_view key) {
    return error(errors::illegal_argument,
                 "unknown setting [{}]: it is misspelt, or Troupe does not support it", key);
  });
}

std::uint32_t count_data_nodes(const cluster_state& state) {
  const auto count = std::ranges::count_if(state.members(), [&](const member_ptr& node) {
    return node->holds_data && state.is_up(node->id);
  });
  return std::max(1U, static_cast<std::uint32_t>(count));
}

void expand_replicas(settings& values, std::uint32_t data_nodes) {
  constexpr std::string_view key = "index.auto_expand_replicas";
  const std::string_view text = values.text(key, "false");
  if (text == "false")
    return;
  const auto bounds = split_list(text, '-');
  if (bounds.size() != 2 || text.starts_with('-') ||
      (bounds[1] != "all" && parse_integer(bounds[0], key) > parse_integer(bounds[1], key)))
    throw error(errors::illegal_argument, "failed to parse [{}] from value: [{}]", key, text);
  std::int64_t count = std::max<std::int64_t>(data_nodes - 1, parse_integer(bounds[0], key));
  if (bounds[1] != "all")
    count = std::min(count, parse_integer(bounds[1], key));
  constexpr std::string_view replicas = "index.number_of_replicas";
  values.set(std::string{replicas}, std::to_string(count));
  find_setting(known_index_settings(), replicas)->check(values, replicas);
}

void update_index_settings(metadata_draft& draft, const index_state& index, const settings& update,
                           bool preserve_existing) {
  if (changes_only_blocks(update))
    check_blocks(draft.state(), index_access::metadata_write);
  else
    check_blocks(draft.state(), index, index_access::metadata_write);
  check_may_change(index, update);
  settings values =
      updated(index.settings, update, [&](std::string_view key) { return may_change(index, key); });
  if (preserve_existing) {
    for (const auto& [key, value] : index.settings.entries())
      values.set(key, value);
  }
  if (!values.contains("index.number_of_replicas"))
    values.set("index.number_of_replicas", "1");
  expand_replicas(values, count_data_nodes(draft.state()));
  if (index.closed)
    values = word_folder{draft.context().storage, draft.context().data_path}.with_files(values);
  if (values == index.settings)
    return;
  index_state changed = index;
  changed.adopt_settings(std::move(values));
  changed.mapping = mapping::restore(changed.settings, index.mapping->json());
  put_checked(draft, std::move(changed));
}

void update_cluster_settings(metadata_draft& draft, const json_value& body) {
  cluster_globals globals = draft.state().globals();
  bool has_update = false;
  for (const json_value& section : body) {
    const bool persistent = section.key() == "persistent";
    if (!persistent && section.key() != "transient")
      throw error(errors::malformed_json, "[cluster_update_settings_request] unknown field [{}]",
                  section.key());
    const settings update =
        checked(settings::from_json(section), known_cluster_settings(), [&](std::string_view key) {
          return error(errors::illegal_argument, "{} setting [{}], not recognized", section.key(),
                       key);
        });
    if (!changes_only_blocks(update))
      check_blocks(draft.state(), index_access::metadata_write);
    settings& target = persistent ? globals.persistent : globals.transient;
    target = updated(target, update, [](std::string_view /*key*/) { return true; });
    has_update = has_update || !update.entries().empty();
  }
  if (!has_update)
    throw validation_failure("no settings to update");
  globals.combine_settings();
  draft.set_globals(std::move(globals));
}

}  // namespace troupe
