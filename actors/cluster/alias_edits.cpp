#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "actors/cluster/blocks.hpp"
#include "actors/cluster/dated_names.hpp"
#include "actors/cluster/metadata_draft.hpp"
#include "actors/cluster/names.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/wildcard.hpp"
#include "engine/query/query_parser.hpp"

namespace troupe {
namespace {

constexpr error_kind aliases_not_found{"aliases_not_found_exception", 404};
constexpr error_kind illegal_state{"illegal_state_exception", 500};

/// Reads a member that describes an alias. False if it is not one.
bool read_alias_member(const json_value& member, index_alias& alias) {
  const std::string_view key = member.key();
  if (key == "filter") {
    if (!member.as_object().empty())
      json_writer{alias.filter}.compact(member);
  } else if (key == "routing") {
    for (std::string* routing : {&alias.index_routing, &alias.search_routing}) {
      if (routing->empty())
        *routing = member.as_text();
    }
  } else if (key == "index_routing") {
    alias.index_routing = member.as_text();
  } else if (key == "search_routing") {
    alias.search_routing = member.as_text();
  } else if (key == "is_write_index") {
    alias.is_write_index = member.as_bool();
  } else if (key == "is_hidden") {
    alias.is_hidden = member.as_bool();
  } else {
    return false;
  }
  return true;
}

struct alias_action {
  std::string_view verb;
  std::vector<std::string> indices;
  std::vector<std::string> aliases;
  index_alias description;
  bool must_exist = false;
};

void read_action_member(const json_value& member, alias_action& action) {
  const auto set_once = [&](std::vector<std::string>& names, std::string_view keys) {
    if (!names.empty())
      throw error(errors::illegal_argument, "Only one of {} is supported", keys);
    names = member.as_texts();
  };
  const std::string_view key = member.key();
  if (key == "index" || key == "indices")
    set_once(action.indices, "[index] and [indices]");
  else if (action.verb != "remove_index" && (key == "alias" || key == "aliases"))
    set_once(action.aliases, "[alias] and [aliases]");
  else if (action.verb == "remove" && key == "must_exist")
    action.must_exist = member.as_bool();
  else if (action.verb != "add" || !read_alias_member(member, action.description))
    throw error(errors::malformed_json, "[{}] unknown field [{}]", action.verb, key);
}

alias_action read_action(const json_value& entry) {
  if (entry.as_object().size() != 1)
    throw error(errors::illegal_argument, "{} operations declared on an alias action",
                entry.empty() ? "No" : "Too many");
  const json_value& body = entry.begin()->as_object();
  alias_action action;
  action.verb = body.key();
  if (action.verb != "add" && action.verb != "remove" && action.verb != "remove_index")
    throw error(errors::malformed_json, "[alias_action] unknown field [{}]", action.verb);
  for (const json_value& member : body) {
    if (!member.is(json_kind::null))
      read_action_member(member, action);
  }
  if (action.indices.empty() || std::ranges::count(action.indices, "") != 0)
    throw validation_failure("One of [index] or [indices] is required");
  if (action.aliases.empty() && action.verb != "remove_index")
    throw validation_failure("One of [alias] or [aliases] is required");
  return action;
}

std::vector<alias_action> read_actions(const json_value& body) {
  std::vector<alias_action> actions;
  for (const json_value& member : body) {
    if (member.key() != "actions")
      throw error(errors::malformed_json, "[aliases] unknown field [{}]", member.key());
    for (const json_value& entry : member.as_array())
      actions.push_back(read_action(entry));
  }
  if (actions.empty())
    throw error(errors::illegal_argument, "No action specified");
  return actions;
}

/// Gathers the changes to each index's aliases, so that an index is copied once however many.
class alias_editor {
public:
  explicit alias_editor(metadata_draft& draft) : draft_(draft) {}

  void add(const index_state& index, index_alias alias) {
    check_alias_name(alias.name);
    if (draft_.state().find(alias.name))
      throw invalid_alias_name(alias.name,
                               "an index or data stream exists with the same name as the alias");
    if (alias.index_routing.find(',') != std::string::npos)
      throw error(errors::illegal_argument,
                  "alias [{}] has several index routing values associated with it", alias.name);
    if (!alias.filter.empty())
      check_filter(index, alias);
    added_.insert(alias.name);
    aliases_of(index)[alias.name] = alias;
  }

  /// Returns whether the index had such an alias.
  bool remove(const index_state& index, std::string_view pattern) {
    auto& aliases = aliases_of(index);
    if (pattern != "_all" && !is_pattern(pattern))
      return aliases.erase(std::string{pattern}) != 0;
    return std::erase_if(aliases, [pattern](const auto& entry) {
             return pattern == "_all" || matches_wildcard(pattern, entry.first);
           }) != 0;
  }

  void finish() {
    for (const auto& [name, aliases] : edited_) {
      const index_ptr before = draft_.state().find(name);
      index_state index = *before;
      index.aliases.clear();
      for (const auto& entry : aliases)
        index.aliases.push_back(entry.second);
      if (index.aliases != before->aliases)
        draft_.put(std::move(index));
    }
    for (const std::string& name : added_) {
      if (const alias_group* const group = draft_.state().find_alias(name))
        check_agreement(*group);
    }
  }

private:
  using alias_map = std::map<std::string, index_alias>;

  alias_map& aliases_of(const index_state& index) {
    const auto [place, is_new] = edited_.try_emplace(index.name);
    if (is_new) {
      for (const index_alias& alias : index.aliases)
        place->second.emplace(alias.name, alias);
    }
    return place->second;
  }

  void check_filter(const index_state& index, const index_alias& alias) const {
    try {
      std::ignore = parse_query(json_document{alias.filter}.root(), *index.mapping,
                                {draft_.context().wall_millis(), index.name});
    } catch (const error& cause) {
      throw error(errors::illegal_argument, "failed to parse filter for alias [{}]", alias.name)
          .caused_by(cause);
    }
  }

  void check_agreement(const alias_group& group) const {
    std::vector<std::string_view> writable;
    std::size_t hidden = 0;
    for (const std::string& member : group.indices) {
      const index_alias& alias = *draft_.state().find(member)->find_alias(group.name);
      if (alias.is_write_index.value_or(false))
        writable.emplace_back(member);
      hidden += alias.is_hidden.value_or(false) ? 1 : 0;
    }
    if (writable.size() > 1)
      throw error(illegal_state, "alias [{}] has more than one write index [{}]", group.name,
                  fmt::join(writable, ","));
    if (hidden != 0 && hidden != group.indices.size())
      throw error(illegal_state, "alias [{}] must have the same is_hidden setting on all indices",
                  group.name);
  }

  metadata_draft& draft_;
  std::map<std::string, alias_map> edited_;
  std::set<std::string> added_;
};

std::vector<resolved_index> indices_of(const cluster_state& state, const alias_action& action) {
  const std::string expression = fmt::format("{}", fmt::join(action.indices, ","));
  return resolve_indices(
      state, expression,
      {.allow_no_indices = false, .forbid_closed = false, .forbid_aliases = true});
}

/// Runs an `add` or a `remove` on one index. Returns whether it found anything to do.
bool run_action(alias_editor& editor, const alias_action& action, const index_state& index) {
  bool acted = false;
  for (const std::string& name : action.aliases) {
    if (action.verb == "add") {
      index_alias alias = action.description;
      alias.name = name;
      editor.add(index, std::move(alias));
      acted = true;
    } else if (editor.remove(index, name)) {
      acted = true;
    } else if (action.must_exist) {
      throw error(aliases_not_found, "aliases [{}] missing", name);
    }
  }
  return acted;
}

}  // namespace

void add_aliases(metadata_draft& draft, std::string_view index_name, const json_value& aliases) {
  const index_ptr index = draft.state().find(index_name);
  alias_editor editor{draft};
  for (const json_value& description : aliases) {
    index_alias alias;
    alias.name = description.key();
    resolve_dated_names(alias.name, draft.context());
    for (const json_value& member : description.as_object()) {
      if (!member.is(json_kind::null) && !read_alias_member(member, alias))
        throw error(errors::illegal_argument, "Unknown field [{}] in alias [{}]", member.key(),
                    alias.name);
    }
    editor.add(*index, std::move(alias));
  }
  editor.finish();
}

void update_aliases(metadata_draft& draft, const json_value& body) {
  auto actions = read_actions(body);
  for (alias_action& action : actions)
    for (auto* names : {&action.indices, &action.aliases})
      for (std::string& name : *names)
        resolve_dated_names(name, draft.context());
  bool acted = false;
  // Indices go first, so that an alias can take the name of one.
  for (const alias_action& action : actions) {
    if (action.verb != "remove_index")
      continue;
    for (const resolved_index& each : indices_of(draft.state(), action))
      delete_index(draft, *each.index);
    acted = true;
  }
  alias_editor editor{draft};
  std::vector<std::string> named;
  for (const alias_action& action : actions) {
    if (action.verb == "remove_index")
      continue;
    for (const resolved_index& each : indices_of(draft.state(), action)) {
      check_blocks(draft.state(), *each.index, index_access::metadata_write);
      acted = run_action(editor, action, *each.index) || acted;
    }
    named.insert(named.end(), action.aliases.begin(), action.aliases.end());
  }
  if (!acted)
    throw error(aliases_not_found, "aliases [{}] missing", fmt::join(named, ", "))
        .with("resource.type", "aliases")
        .with("resource.id", named.front());
  editor.finish();
}

}  // namespace troupe
