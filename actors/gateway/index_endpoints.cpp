#include <algorithm>
#include <limits>

#include "actors/gateway/endpoints.hpp"
#include "actors/gateway/metadata_rest.hpp"
#include "engine/base/units.hpp"
#include "engine/mapping/mapping.hpp"

namespace troupe {
namespace {

using changed = schema::MetadataChanged::Reader;

void read_active_shards(const request& in, change_builder& change) {
  constexpr std::string_view name = "wait_for_active_shards";
  const std::string_view text = in.text(name, "index-setting");
  if (text == "index-setting")
    return;
  if (text == "all")
    return change->getActiveShards().setAll();
  const std::int64_t count = parse_integer(text, name);
  if (count < 0)
    throw error(errors::illegal_argument, "shard count cannot be a negative value");
  change->getActiveShards().setCount(static_cast<std::uint32_t>(
      std::min<std::int64_t>(count, std::numeric_limits<std::uint32_t>::max())));
}

void describe_shards(json_writer& out, changed result) {
  out.key("shards_acknowledged").boolean(result.getShardsStarted());
}

/// A query sent with `DELETE /index` must not pass for a request to delete only its matches.
void refuse_body(const request& in) {
  if (!in.body().empty())
    throw error(errors::illegal_argument, "request [{} /{}] does not support having a body",
                in.method(), in.text("index"));
}

void create_index(const services& node, const request& in, const responder& out) {
  change_builder change = change_from(in);
  change->setTarget(std::string{in.text("provided_name")});
  change->setCreateIndex();
  read_active_shards(in, change);
  acknowledge(node, std::move(change), out, [](json_writer& json, changed result) {
    describe_shards(json, result);
    json.key("index").string(as_view(result.getIndices()[0]));
  });
}

void get_index(const services& node, const request& in, const responder& out) {
  const auto features = in.list("features");
  for (const std::string& feature : features) {
    if (feature != "aliases" && feature != "mappings" && feature != "settings")
      throw error(errors::illegal_argument, "Invalid features specified [{}]", feature);
  }
  describe_indices(node, in, out, {}, [&](json_writer& json, const index_state& index) {
    json.key("aliases").begin_object();
    if (is_selected(features, "aliases")) {
      for (const index_alias& alias : index.aliases)
        write_alias(json, alias);
    }
    json.end_object();
    json.key("mappings").raw(is_selected(features, "mappings") ? index.mapping->json() : "{}");
    if (is_selected(features, "settings"))
      write_index_settings(json, index, in);
    else
      json.key("settings").raw("{}");
  });
}

void delete_indices(const services& node, const request& in, const responder& out) {
  refuse_body(in);
  change_builder change = change_from(in, {.expand_closed = true});
  change->setDeleteIndices();
  acknowledge(node, std::move(change), out);
}

void open_indices(const services& node, const request& in, const responder& out) {
  change_builder change = change_from(in, {.expand_open = false, .expand_closed = true});
  change->setOpenIndices();
  read_active_shards(in, change);
  acknowledge(node, std::move(change), out, describe_shards);
}

void close_indices(const services& node, const request& in, const responder& out) {
  change_builder change = change_from(in);
  change->setCloseIndices();
  read_active_shards(in, change);
  acknowledge(node, std::move(change), out, [](json_writer& json, changed result) {
    describe_shards(json, result);
    json.key("indices").begin_object();
    for (const auto name : result.getIndices())
      json.key(as_view(name)).raw(R"({"closed":true})");
    json.end_object();
  });
}

void add_block(const services& node, const request& in, const responder& out) {
  const std::string block{in.text("block")};
  if (block != "metadata" && block != "read" && block != "read_only" && block != "write")
    throw error(errors::illegal_argument, "No block found with name {}", block);
  change_builder change = change_from(in);
  change->setAddBlock(block);
  acknowledge(node, std::move(change), out, [](json_writer& json, changed result) {
    json.key("shards_acknowledged").boolean(true).key("indices").begin_array();
    for (const auto name : result.getIndices()) {
      json.begin_object().key("name").string(as_view(name));
      json.key("blocked").boolean(true).end_object();
    }
    json.end_array();
  });
}

}  // namespace

void add_index_routes(router& routes) {
  routes.add("PUT", "/{provided_name}", create_index,
             {timeout_parameters, "wait_for_active_shards"});
  routes.add("GET HEAD", "/{index}", get_index,
             {index_option_parameters, timeout_parameters,
              "local flat_settings include_defaults features"});
  routes.add("DELETE", "/{index}", delete_indices, {index_option_parameters, timeout_parameters});
  routes.add("POST", "/{index}/_open", open_indices,
             {index_option_parameters, timeout_parameters, "wait_for_active_shards"});
  routes.add("POST", "/{index}/_close", close_indices,
             {index_option_parameters, timeout_parameters, "wait_for_active_shards"});
  routes.add("PUT", "/{index}/_block/{block}", add_block,
             {index_option_parameters, timeout_parameters});
}

}  // namespace troupe
