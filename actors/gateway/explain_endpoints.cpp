#include <fmt/core.h>

#include <string>

#include "actors/cluster/dated_names.hpp"
#include "actors/cluster/document_route.hpp"
#include "actors/cluster/read_preference.hpp"
#include "actors/gateway/endpoints.hpp"
#include "actors/gateway/query_parameters.hpp"
#include "actors/gateway/search_parameters.hpp"
#include "actors/gateway/search_support.hpp"

// An explanation is a search of one shard whose only hit is the document, match or not.
namespace troupe {
namespace {

struct explained_document {
  std::string index;
  std::string id;
  /// Whether the client wants some of it too.
  bool is_shown;
};

/// Writes the value of `get`.
void write_document(json_writer& out, const json_value& hit) {
  const auto copy = [&](std::initializer_list<std::string_view> keys) {
    for (const std::string_view key : keys)
      if (const json_value* member = hit.find(key))
        out.key(key).raw(member->raw());
  };
  out.begin_object();
  copy({"_seq_no", "_primary_term", "_routing", "_ignored"});
  out.key("found").boolean(true);
  copy({"_source", "fields"});
  out.end_object();
}

void send_explanation(const responder& out, const search_outcome& outcome,
                      const explained_document& document) {
  if (const auto* failed = std::get_if<phase_failure>(&outcome))
    return out.fail(failed->failures.front().cause);
  if (const auto* failure = std::get_if<error>(&outcome))
    return out.fail(*failure);
  const auto& result = std::get<search_result>(outcome);
  if (result.timed_out)
    throw error{errors::search_timeout, "no explanation came in the default search timeout"};
  std::string json;
  json_writer reply{json};
  reply.begin_object().key("_index").string(document.index).key("_id").string(document.id);
  if (result.found.hits.empty()) {
    reply.key("matched").boolean(false).end_object();
    return out.send(404, std::move(json));
  }
  const json_document hit{result.found.hits.front().json()};
  reply.key("matched").boolean(!hit.root().find("_score")->is(json_kind::null));
  reply.key("explanation").raw(hit.root().find("_explanation")->raw());
  if (document.is_shown)
    write_document(reply.key("get"), hit.root());
  reply.end_object();
  out.send(200, std::move(json));
}

void explain(const services& node, const request& in, const responder& out) {
  if (!check_only_query(in) && !in.has("q"))
    throw validation_failure("query is missing");
  search_call call;
  call.indices = in.text("index");
  resolve_dated_names(call.indices, node.context);
  const document_route route =
      route_for_read(*node.cluster.state(), call.indices, in.text("id"), in.text("routing"));
  const std::string_view preference = in.text("preference");
  if (read_preference::parse(preference).shards)
    throw error{errors::illegal_argument, "[preference] of an explanation cannot name shards"};
  call.preference =
      fmt::format("_shards:{}{}{}", route.shard, preference.empty() ? "" : "|", preference);

  const auto source = source_parameters(in);
  const bool is_shown = in.has("stored_fields") || (source && source->enabled);
  const std::string overrides = body_overrides(in, [&](json_writer& fixed) {
    fixed.key("size").integer(1).key("explain").boolean(true);
    fixed.key("seq_no_primary_term").boolean(is_shown);
    if (!is_shown && !source)
      fixed.key("_source").boolean(false);
  });
  search_text text = common_search_text(node, in);
  text.body = in.body();
  text.overrides = overrides;
  text.explained_id = in.text("id");
  call.search = parse_search(text);
  const explained_document document{route.index->name, std::string{in.text("id")}, is_shown};
  run_search(node, std::move(call), out, [out, document](const search_outcome& outcome) {
    send_explanation(out, outcome, document);
  });
}

}  // namespace

void add_explain_routes(router& routes) {
  routes.add("GET POST", "/{index}/_explain/{id}", off_loop_if_long<explain>,
             {url_query_parameters, source_parameter_names, "routing preference stored_fields"});
}

}  // namespace troupe
