#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "actors/cluster/names.hpp"
#include "actors/gateway/endpoints.hpp"
#include "actors/gateway/metadata_rest.hpp"
#include "engine/base/wildcard.hpp"

namespace troupe {
namespace {

/// The aliases that were asked for by name, not excluded later, and not found. A leading `-` marks
/// an exclusion only after a pattern.
std::set<std::string_view> missing_aliases(const std::vector<std::string>& asked,
                                           const std::set<std::string_view>& found) {
  std::set<std::string_view> missing;
  bool after_pattern = false;
  for (const std::string_view name : asked) {
    const bool is_wide = name == "_all" || is_pattern(name);
    after_pattern = after_pattern || is_wide;
    if (after_pattern && name.starts_with('-'))
      std::erase_if(missing,
                    [&](std::string_view each) { return matches_wildcard(name.substr(1), each); });
    else if (!is_wide && !found.contains(name))
      missing.insert(name);
  }
  return missing;
}

void get_aliases(const services& node, const request& in, const responder& out) {
  const auto names = in.list("name");
  auto indices =
      readable_indices(*node.cluster.state(), in, {.expand_closed = true, .expand_hidden = true});
  std::set<std::string_view> found;
  std::erase_if(indices, [&](const resolved_index& each) {
    bool has_any = false;
    for (const index_alias& alias : each.index->aliases) {
      if (is_selected(names, alias.name)) {
        found.insert(alias.name);
        has_any = true;
      }
    }
    return !has_any && !names.empty();
  });
  const auto missing = missing_aliases(names, found);
  const bool not_found = !missing.empty() || (in.method() == "HEAD" && found.empty());

  std::string body;
  json_writer json{body};
  json.begin_object();
  if (!missing.empty()) {
    json.key("error").string(fmt::format(
        "{} [{}] missing", missing.size() > 1 ? "aliases" : "alias", fmt::join(missing, ",")));
    json.key("status").integer(404);
  }
  for (const resolved_index& each : indices) {
    json.key(each.index->name).begin_object().key("aliases").begin_object();
    for (const index_alias& alias : each.index->aliases) {
      if (found.contains(alias.name))
        write_alias(json, alias);
    }
    json.end_object().end_object();
  }
  json.end_object();
  out.send(not_found ? 404 : 200, std::move(body));
}

void run_actions(const services& node, const request& in, const responder& out,
                 std::string_view actions) {
  change_builder change = change_from(in);
  change->setBody(std::string{actions});
  change->setUpdateAliases();
  acknowledge(node, std::move(change), out);
}

void update_aliases(const services& node, const request& in, const responder& out) {
  run_actions(node, in, out, in.required_body());
}

/// The request as one action, whose members come from its body and, failing that, its path.
std::string as_action(std::string_view verb, const request& in,
                      const std::vector<std::string>& aliases) {
  const json_document body = in.json_body();
  const auto lacks = [&](std::string_view one, std::string_view many) {
    return body.root().find(one) == nullptr && body.root().find(many) == nullptr;
  };
  std::string actions;
  json_writer json{actions};
  json.begin_object().key("actions").begin_array().begin_object().key(verb).begin_object();
  for (const json_value& member : body.root())
    json.key(member.key()).raw(member.raw());
  if (lacks("index", "indices"))
    json.key("index").string(in.text("index"));
  if (lacks("alias", "aliases")) {
    json.key("aliases").begin_array();
    for (const std::string& alias : aliases)
      json.string(alias);
    json.end_array();
  }
  json.end_object().end_object().end_array().end_object();
  return actions;
}

void put_alias(const services& node, const request& in, const responder& out) {
  run_actions(node, in, out, as_action("add", in, {std::string{in.text("name")}}));
}

void delete_aliases(const services& node, const request& in, const responder& out) {
  run_actions(node, in, out, as_action("remove", in, in.list("name")));
}

}  // namespace

void add_alias_routes(router& routes) {
  const auto reading = {index_option_parameters, timeout_parameters, std::string_view{"local"}};
  routes.add("GET", "/_alias /_aliases", get_aliases, reading);
  routes.add("GET HEAD", "/_alias/{name} /{index}/_alias /{index}/_alias/{name}", get_aliases,
             reading);
  routes.add("POST", "/_aliases", update_aliases, {timeout_parameters});
  routes.add("PUT POST",
             "/{index}/_alias/{name} /{index}/_aliases/{name} /_alias/{name} "
             "/_aliases/{name}",
             put_alias, {timeout_parameters});
  routes.add("PUT", "/_alias /{index}/_alias /{index}/_aliases", put_alias, {timeout_parameters});
  routes.add("DELETE", "/{index}/_alias/{name} /{index}/_aliases/{name}", delete_aliases,
             {timeout_parameters});
}

}  // namespace troupe
