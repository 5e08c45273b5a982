#include <algorithm>

#include "actors/cluster/known_settings.hpp"
#include "actors/gateway/endpoints.hpp"
#include "actors/gateway/metadata_rest.hpp"

namespace troupe {
namespace {

void get_index_settings(const services& node, const request& in, const responder& out) {
  const auto names = in.list("name");
  const auto has_selected = [&](const settings& values) {
    return std::ranges::any_of(values.entries(),
                               [&](const auto& entry) { return is_selected(names, entry.first); });
  };
  std::string body;
  json_writer json{body};
  json.begin_object();
  for (const auto& each : readable_indices(*node.cluster.state(), in, {.expand_closed = true})) {
    if (!in.boolean("include_defaults", false) && !has_selected(each.index->settings))
      continue;
    write_index_settings(json.key(each.index->name).begin_object(), *each.index, in);
    json.end_object();
  }
  json.end_object();
  out.send(200, std::move(body));
}

void put_index_settings(const services& node, const request& in, const responder& out) {
  std::ignore = in.required_body();
  change_builder change = change_from(in, {.allow_no_indices = false, .expand_closed = true});
  change->initPutSettings().setPreserveExisting(in.boolean("preserve_existing", false));
  acknowledge(node, std::move(change), out);
}

void get_cluster_settings(const services& node, const request& in, const responder& out) {
  const bool flat = in.boolean("flat_settings", false);
  const state_ptr state = node.cluster.state();
  const cluster_globals& globals = state->globals();
  std::string body;
  json_writer json{body};
  write_settings(json.begin_object().key("persistent"), globals.persistent, flat);
  write_settings(json.key("transient"), globals.transient, flat);
  if (in.boolean("include_defaults", false))
    write_settings(json.key("defaults"),
                   default_settings(known_cluster_settings(), globals.settings), flat);
  json.end_object();
  out.send(200, std::move(body));
}

/// The values that one section of the request sets.
settings values_set(const json_value* section) {
  auto entries =
      section != nullptr ? settings::from_json(*section).entries() : settings::entry_map{};
  std::erase_if(entries, [](const auto& entry) {
    return std::holds_alternative<std::monostate>(entry.second);
  });
  return settings{std::move(entries)};
}

void put_cluster_settings(const services& node, const request& in, const responder& out) {
  std::ignore = in.required_body();
  change_builder change = change_from(in);
  change->setPutClusterSettings();
  acknowledge(node, std::move(change), out,
              [out, flat = in.boolean("flat_settings", false)](
                  json_writer& json, schema::MetadataChanged::Reader /*result*/) {
                const json_document body = out.asked().json_body();
                for (const std::string_view section : {"persistent", "transient"})
                  write_settings(json.key(section), values_set(body.root().find(section)), flat);
              });
}

}  // namespace

void add_settings_routes(router& routes) {
  routes.add("GET", "/_settings /_settings/{name} /{index}/_settings /{index}/_settings/{name}",
             get_index_settings,
             {index_option_parameters, timeout_parameters, "local flat_settings include_defaults"});
  routes.add("PUT", "/_settings /{index}/_settings", put_index_settings,
             {index_option_parameters, timeout_parameters, "flat_settings preserve_existing"});
  routes.add("GET", "/_cluster/settings", get_cluster_settings,
             {timeout_parameters, "flat_settings include_defaults"});
  routes.add("PUT", "/_cluster/settings", put_cluster_settings,
             {timeout_parameters, "flat_settings"});
}

}  // namespace troupe
