#include <map>

#include "actors/gateway/endpoints.hpp"
#include "actors/gateway/metadata_rest.hpp"
#include "engine/mapping/field_listing.hpp"
#include "engine/mapping/field_mapping.hpp"
#include "engine/mapping/mapping.hpp"

namespace troupe {
namespace {

void get_mapping(const services& node, const request& in, const responder& out) {
  describe_indices(node, in, out, {}, [](json_writer& json, const index_state& index) {
    json.key("mappings").raw(index.mapping->json());
  });
}

void get_field_mapping(const services& node, const request& in, const responder& out) {
  const auto patterns = in.list("fields");
  const bool include_defaults = in.boolean("include_defaults", false);
  describe_indices(node, in, out, {}, [&](json_writer& json, const index_state& index) {
    std::map<std::string_view, const field_mapping*> fields;
    for (const std::string& pattern : patterns) {
      for (const field_mapping* field : declared_fields(*index.mapping, pattern))
        fields.emplace(field->name, field);
    }
    json.key("mappings").begin_object();
    for (const auto& [name, field] : fields)
      index.mapping->write_field(json.key(name), *field, include_defaults);
    json.end_object();
  });
}

void put_mapping(const services& node, const request& in, const responder& out) {
  std::ignore = in.required_body();
  change_builder change = change_from(in, {.allow_no_indices = false, .expand_closed = true});
  change->initPutMapping().setWriteIndexOnly(in.boolean("write_index_only", false));
  acknowledge(node, std::move(change), out);
}

}  // namespace

void add_mapping_routes(router& routes) {
  routes.add("GET", "/_mapping /_mappings /{index}/_mapping /{index}/_mappings", get_mapping,
             {index_option_parameters, timeout_parameters, "local"});
  routes.add("GET", "/_mapping/field/{fields} /{index}/_mapping/field/{fields}", get_field_mapping,
             {index_option_parameters, "local include_defaults"});
  routes.add("PUT POST", "/{index}/_mapping /{index}/_mappings", put_mapping,
             {index_option_parameters, timeout_parameters, "write_index_only"});
}

}  // namespace troupe
