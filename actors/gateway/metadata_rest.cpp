#include "actors/gateway/metadata_rest.hpp"

#include <algorithm>

#include "actors/cluster/blocks.hpp"
#include "actors/cluster/known_settings.hpp"
#include "actors/cluster/names.hpp"
#include "actors/gateway/analysis_warnings.hpp"
#include "engine/analysis/word_files.hpp"
#include "engine/base/date_format.hpp"
#include "engine/base/wildcard.hpp"

namespace troupe {
namespace {

using setting_iterator = settings::entry_map::const_iterator;

void write_setting_value(json_writer& out, const settings::value& value) {
  const auto* const items = std::get_if<std::vector<std::string>>(&value);
  if (items == nullptr) {
    out.string(std::get<std::string>(value));
    return;
  }
  out.begin_array();
  for (const std::string& item : *items)
    out.string(item);
  out.end_array();
}

/// Writes the settings from `at` on whose keys begin with `prefix`, and returns the first other.
setting_iterator write_group(json_writer& out, const settings& values, setting_iterator at,
                             std::string_view prefix, bool flat) {
  out.begin_object();
  while (at != values.entries().end() && at->first.starts_with(prefix)) {
    const std::string_view key = at->first;
    const auto dot = key.find('.', prefix.size());
    // A name that has a value of its own cannot also be an object.
    if (flat || dot == std::string_view::npos || values.contains(key.substr(0, dot))) {
      write_setting_value(out.key(key.substr(prefix.size())), at->second);
      ++at;
    } else {
      out.key(key.substr(prefix.size(), dot - prefix.size()));
      at = write_group(out, values, at, key.substr(0, dot + 1), flat);
    }
  }
  out.end_object();
  return at;
}

settings selected(const settings& values, const std::vector<std::string>& patterns) {
  auto entries = values.entries();
  std::erase_if(entries, [&](const auto& entry) { return !is_selected(patterns, entry.first); });
  return settings{std::move(entries)};
}

/// What `human` adds.
settings with_readable_values(settings values) {
  values.set("index.creation_date_string",
             date_format::standard().print(values.integer("index.creation_date", 0)));
  values.set("index.version.created_string", node_identity{}.reported_version);
  return values;
}

/// A timeout of -1 means as long as it takes.
std::int64_t millis_of(const request& in, std::string_view name, std::int64_t fallback) {
  const std::chrono::nanoseconds time = in.duration(name, std::chrono::milliseconds{fallback});
  return std::chrono::ceil<std::chrono::milliseconds>(time.count() < 0 ? std::chrono::days{1}
                                                                       : time)
      .count();
}

}  // namespace

change_builder change_from(const request& in, resolve_options defaults) {
  const resolve_options chosen = in.index_options(defaults);
  change_builder change;
  change->setTarget(std::string{in.text("index")});
  change->setBody(std::string{in.body()});
  change->setWaitMillis(millis_of(in, "timeout", change->getWaitMillis()));
  change->setRetryMillis(millis_of(in, "cluster_manager_timeout",
                                   millis_of(in, "master_timeout", change->getRetryMillis())));
  auto options = change->initOptions();
  options.setIgnoreUnavailable(chosen.ignore_unavailable);
  options.setAllowNoIndices(chosen.allow_no_indices);
  options.setExpandOpen(chosen.expand_open);
  options.setExpandClosed(chosen.expand_closed);
  options.setExpandHidden(chosen.expand_hidden);
  return change;
}

void acknowledge(const services& node, change_builder change, const responder& out,
                 change_describer describe) {
  warn_of_chinese_plugins(out);
  node.cluster.change(std::move(change).finish(),
                      or_fail(out, [out, describe = std::move(describe)](
                                       const message<schema::MetadataChanged>& changed) {
                        std::string body;
                        json_writer json{body};
                        json.begin_object().key("acknowledged").boolean(changed->getIsApplied());
                        if (describe)
                          describe(json, *changed);
                        json.end_object();
                        out.send(200, std::move(body));
                      }));
}

std::vector<resolved_index> readable_indices(const cluster_state& state, const request& in,
                                             resolve_options defaults) {
  defaults.forbid_closed = false;
  auto indices = resolve_indices(state, in.text("index"), in.index_options(defaults));
  for (const resolved_index& each : indices)
    check_blocks(state, *each.index, index_access::metadata_read);
  return indices;
}

void describe_indices(const services& node, const request& in, const responder& out,
                      resolve_options defaults,
                      const std::function<void(json_writer&, const index_state&)>& describe) {
  std::string body;
  json_writer json{body};
  json.begin_object();
  for (const resolved_index& each : readable_indices(*node.cluster.state(), in, defaults)) {
    describe(json.key(each.index->name).begin_object(), *each.index);
    json.end_object();
  }
  json.end_object();
  out.send(200, std::move(body));
}

void write_settings(json_writer& out, const settings& values, bool flat) {
  settings::entry_map entries;
  for (const auto& entry : values.entries())
    if (!entry.first.starts_with(word_file_prefix))
      entries.insert(entries.end(), entry);
  const settings shown{std::move(entries)};
  write_group(out, shown, shown.entries().begin(), "", flat);
}

void write_index_settings(json_writer& out, const index_state& index, const request& in) {
  const bool flat = in.boolean("flat_settings", false);
  const auto names = in.list("name");
  const settings shown =
      in.boolean("human", false) ? with_readable_values(index.settings) : index.settings;
  write_settings(out.key("settings"), selected(shown, names), flat);
  if (in.boolean("include_defaults", false))
    write_settings(out.key("defaults"),
                   selected(default_settings(known_index_settings(), index.settings), names), flat);
}

void write_alias(json_writer& out, const index_alias& alias) {
  out.key(alias.name).begin_object();
  if (!alias.filter.empty())
    out.key("filter").raw(alias.filter);
  if (!alias.index_routing.empty())
    out.key("index_routing").string(alias.index_routing);
  if (!alias.search_routing.empty())
    out.key("search_routing").string(alias.search_routing);
  if (alias.is_write_index)
    out.key("is_write_index").boolean(*alias.is_write_index);
  if (alias.is_hidden)
    out.key("is_hidden").boolean(*alias.is_hidden);
  out.end_object();
}

bool is_selected(const std::vector<std::string>& patterns, std::string_view name) {
  bool chosen = patterns.empty();
  for (std::string_view pattern : patterns) {
    const bool excludes = pattern.starts_with('-');
    pattern.remove_prefix(excludes ? 1 : 0);
    if (pattern == "_all" || matches_wildcard(pattern, name))
      chosen = !excludes;
  }
  return chosen;
}

}  // namespace troupe
