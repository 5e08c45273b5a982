#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "actors/cluster/cluster_service.hpp"
#include "actors/gateway/document_support.hpp"
#include "actors/gateway/endpoints.hpp"
#include "actors/gateway/metadata_rest.hpp"
#include "actors/search/search_service.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/mapping/field_capabilities.hpp"
#include "engine/mapping/flattened.hpp"
#include "engine/query/query_parser.hpp"
#include "engine/search/rewrite.hpp"

namespace troupe {
namespace {

constexpr std::size_t concurrent_probes = 8;

/// A request, and the indices that it is about so far.
struct capabilities_call {
  void send(const responder& out) const {
    std::vector<std::shared_ptr<const mapping>> held;
    std::vector<named_mapping> mappings;
    for (const index_ptr& index : indices)
      if (index)
        mappings.push_back(
            {index->name, held.emplace_back(mapping_for_request(index->mapping)).get()});
    out.send(200, describe_capabilities(wanted, mappings));
  }

  capabilities_request wanted;
  /// Null for one that `index_filter` rules out.
  std::vector<index_ptr> indices{};
};

capabilities_request request_from(const request& in, const json_value& body) {
  if (!in.boolean("include_empty_fields", true))
    throw error{errors::illegal_argument, "[include_empty_fields=false] is not supported"};
  if (in.text("index").find(':') != std::string_view::npos && !in.text("index").starts_with('<'))
    throw error{errors::illegal_argument, "[_field_caps] of another cluster is not supported"};
  capabilities_request wanted{in.list("fields"), in.list("types"), in.list("filters"),
                              in.boolean("include_unmapped", false)};
  for (const json_value& member : body) {
    if (member.key() == "fields" && !wanted.fields.empty())
      throw error{errors::illegal_argument,
                  "can't specify a request body and [fields] request parameter, either specify a "
                  "request body or the [fields] request parameter"};
    if (member.key() == "fields")
      wanted.fields = member.as_texts();
    else if (member.key() == "runtime_mappings" && !member.as_object().empty())
      throw error{errors::illegal_argument, "[runtime_mappings] is not supported"};
    else if (member.key() != "index_filter" && member.key() != "runtime_mappings")
      throw error{errors::malformed_json, "[field_caps_request] unknown field [{}]", member.key()};
  }
  wanted.check();
  return wanted;
}

bool asks_for_dates(const query& wanted) {
  const auto* numbers = std::get_if<number_query>(&wanted.node);
  bool found = numbers != nullptr && is_date(numbers->field->type);
  for_each_clause(wanted, [&found](const query& clause, clause_role role) {
    found = found || (role != clause_role::condition && asks_for_dates(clause));
  });
  return found;
}

enum class filter_verdict : std::uint8_t { cannot_match, may_match, ask_shards };

/// The mapping settles most filters. As in Elasticsearch, only dates are looked for in the shards.
filter_verdict judge(const json_value& filter, const index_state& index, std::int64_t now) {
  const std::shared_ptr<const mapping> fields = mapping_for_request(index.mapping);
  const query wanted =
      rewrite(parse_query(filter, *fields, {.now = now, .index_name = index.name}));
  if (std::holds_alternative<match_none_query>(wanted.node))
    return filter_verdict::cannot_match;
  return asks_for_dates(wanted) ? filter_verdict::ask_shards : filter_verdict::may_match;
}

/// An index whose shards fail may match.
bool found_nothing(const search_outcome& outcome) {
  const auto* result = std::get_if<search_result>(&outcome);
  return result != nullptr && !result->timed_out && result->shards.failures.empty() &&
         result->found.total && result->found.total->value == 0;
}

void filter_and_send(const services& node, const json_value& filter, capabilities_call call,
                     const responder& out) {
  const std::int64_t now = node.context.wall_millis();
  const bool needs_documents = !check_query(filter).empty();
  const std::string body =
      fmt::format(R"({{"size":0,"track_total_hits":1,"query":{}}})", filter.raw());
  const parsed_search probe = parse_search({.body = body, .now = now});
  std::vector<search_call> probes;
  std::vector<std::size_t> probed;
  for (std::size_t place = 0; place < call.indices.size(); ++place) {
    index_ptr& index = call.indices[place];
    const filter_verdict found =
        needs_documents ? filter_verdict::ask_shards : judge(filter, *index, now);
    if (found == filter_verdict::cannot_match) {
      index = nullptr;
    } else if (found == filter_verdict::ask_shards) {
      probes.push_back({.search = probe, .indices = index->name});
      probed.push_back(place);
    }
  }
  if (probes.empty())
    return call.send(out);
  auto finish = [&node, out, probed, shared = std::make_shared<capabilities_call>(std::move(call))](
                    const std::vector<search_outcome>& outcomes) {
    for (std::size_t i = 0; i < outcomes.size(); ++i)
      if (found_nothing(outcomes[i]))
        shared->indices[probed[i]] = nullptr;
    run_for(out, node.context.jobs, job_kind::search, false, [shared, out] { shared->send(out); });
  };
  out.on_hang_up(node.search.search_many(std::move(probes), concurrent_probes,
                                         or_fail(out, std::move(finish))));
}

void answer(const services& node, const request& in, const responder& out) {
  const json_document body = in.json_body();
  capabilities_call call{request_from(in, body.root())};
  for (resolved_index& each : readable_indices(*node.cluster.state(), in))
    if (!each.index->closed)
      call.indices.push_back(std::move(each.index));
  if (const json_value* filter = body.root().find("index_filter"))
    filter_and_send(node, *filter, std::move(call), out);
  else
    call.send(out);
}

void field_caps(const services& node, const request& in, const responder& out) {
  run_for(out, node.context.jobs, job_kind::search, false,
          [&node, &in, out] { answer(node, in, out); });
}

}  // namespace

void add_field_caps_routes(router& routes) {
  routes.add(
      "GET POST", "/_field_caps /{index}/_field_caps", field_caps,
      {index_option_parameters, "fields types filters include_unmapped include_empty_fields"});
}

}  // namespace troupe
