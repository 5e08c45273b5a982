#include "actors/gateway/document_get.hpp"

#include <utility>

#include "actors/cluster/dated_names.hpp"
#include "actors/cluster/document_route.hpp"
#include "actors/gateway/document_support.hpp"
#include "actors/gateway/responder.hpp"
#include "actors/jobs/write_parser.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/mapping/mapping.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_multi_gets = 100'000;

void read_member(const json_value& member, document_get& get) {
  const std::string_view key = member.key();
  if (member.is(json_kind::null) || read_address(member, get))
    return;
  if (key == "stored_fields")
    get.stored_fields = member.as_texts();
  else if (key == "_source")
    get.source = source_filter::from_json(member);
  else if (key == "fields")
    throw error{errors::parsing,
                "Unsupported field [fields] used, expected [stored_fields] instead"};
  else
    throw error{errors::parse, "failed to parse multi get request. unknown field [{}]", key};
}

void read_element(const json_value& element, document_get& get) {
  if (element.key() == "ids") {
    if (!element.is_scalar() || element.is(json_kind::null))
      throw error{errors::illegal_argument, "ids array element should only contain ids"};
    get.id = element.text();
    return;
  }
  if (!element.is(json_kind::object))
    throw error{errors::illegal_argument, "docs array element should include an object"};
  for (const json_value& member : element)
    read_member(member, get);
}

}  // namespace

document_get document_get::from_url(const request& in) {
  document_get get;
  get.index = in.find("index");
  get.id = in.find("id");
  get.routing = in.text("routing");
  if (in.has("version"))
    get.version = in.integer("version", 0);
  get.version_type = parse_version_type(in.text("version_type", "internal"));
  if (in.has("stored_fields"))
    get.stored_fields = in.list("stored_fields");
  get.source = source_parameters(in);
  return get;
}

void document_get::validate(validation& problems) const {
  if (!index)
    problems.add("index is missing");
  if (!id)
    problems.add("id is missing");
  if (version && *version < (version_type == schema::VersionType::INTERNAL ? 1 : 0))
    problems.add(illegal_version(*version, version_type));
}

bool read_address(const json_value& member, document_get& get) {
  const std::string_view key = member.key();
  if (key == "_index")
    get.index = member.as_text();
  else if (key == "_id")
    get.id = member.as_text();
  else if (key == "routing")
    get.routing = member.as_text();
  else if (key == "version")
    get.version = member.as_integer();
  else if (key == "version_type")
    get.version_type = parse_version_type(member.as_text());
  else
    return false;
  return true;
}

void write_failed_document(json_writer& out, std::string_view index, std::string_view id,
                           const error& failure) {
  out.begin_object().key("_index").string(index).key("_id").string(id);
  write_error_with_root_cause(out.key("error"), failure);
  out.end_object();
}

std::vector<document_get> parse_multi_get(const json_value& body, const document_get& defaults) {
  std::vector<document_get> gets;
  validation problems;
  for (const json_value& list : body) {
    if (!list.is(json_kind::array))
      throw error{errors::parsing, "unexpected token [{}], expected [FIELD_NAME] or [START_ARRAY]",
                  list.token_name()};
    if (list.key() != "docs" && list.key() != "ids")
      throw error{errors::parsing, "unknown key [{}] for a START_ARRAY, expected [docs] or [ids]",
                  list.key()};
    if (gets.size() + list.size() > max_multi_gets)
      throw error{errors::illegal_argument, "an mget takes at most [{}] documents", max_multi_gets};
    for (const json_value& element : list) {
      read_element(element, gets.emplace_back(defaults));
      gets.back().validate(problems);
    }
  }
  if (gets.empty())
    problems.add("no documents to get");
  problems.check();
  return gets;
}

get_options get_options_from(const request& in) {
  return {read_preference::parse(in.text("preference")), in.boolean("realtime", true),
          in.boolean("refresh", false)};
}

routed_get route_get(const node_context& node, const cluster_state& state, document_get asked,
                     const read_preference& preference) {
  std::string id = std::move(asked.id).value_or("");
  std::string name = std::move(asked.index).value_or("");
  resolve_dated_names(name, node);
  auto [found, shard] = route_for_read(state, name, id, asked.routing);
  const index_state& index = *found;
  if (!preference.includes_shard(shard))
    throw error{errors::illegal_argument, "[preference] leaves out shard [{}], which holds [{}]",
                shard, id};
  if (asked.stored_fields)
    for (const std::string& field : *asked.stored_fields)
      if (field.find('*') == std::string::npos && index.mapping->find(field) == nullptr &&
          !index.mapping->matching(field + ".*").empty())
        throw error{errors::illegal_argument, "field [{}] isn't a leaf field", field};
  return {std::move(found),
          shard,
          {std::move(id), asked.version, std::move(asked.stored_fields), std::move(asked.source)}};
}

}  // namespace troupe
