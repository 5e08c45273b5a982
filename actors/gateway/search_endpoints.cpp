#include "actors/gateway/document_support.hpp"
#include "actors/gateway/endpoints.hpp"
#include "actors/gateway/msearch_body.hpp"
#include "actors/gateway/search_parameters.hpp"

namespace troupe {
namespace {

/// A longer body is read by a job, so that the loop's other connections do not wait for it.
constexpr std::size_t max_inline_body_bytes = 256 << 10;
constexpr std::int64_t default_concurrent_searches = 8;

template <endpoint Handler>
void off_loop_if_long(const services& node, const request& in, const responder& out) {
  run_for(out, node.context.jobs, job_kind::search, in.body().size() <= max_inline_body_bytes,
          [&node, &in, out] { Handler(node, in, out); });
}

/// Writes a search's reply, or its error, into the object that `out` has open.
void write_outcome(json_writer& out, const search_outcome& outcome, const parsed_search& search) {
  if (const auto* result = std::get_if<search_result>(&outcome))
    write_result(out, *result, search.request());
  else if (const auto* failed = std::get_if<phase_failure>(&outcome))
    write_phase_failure(out.key("error"), *failed);
  else
    write_error_with_root_cause(out.key("error"), std::get<error>(outcome));
}

void send_outcome(const responder& out, const search_outcome& outcome,
                  const parsed_search& search) {
  std::string json;
  json.reserve(estimated_size(outcome));
  json_writer reply{json};
  write_outcome(reply.begin_object(), outcome, search);
  if (!std::holds_alternative<search_result>(outcome))
    reply.key("status").integer(status_of(outcome));
  reply.end_object();
  out.send(status_of(outcome), std::move(json));
}

void search(const services& node, const request& in, const responder& out) {
  search_call call = call_from_url(in);
  call.search = parse_search({.body = in.body(),
                              .overrides = body_overrides(in),
                              .now = node.context.wall_millis(),
                              .total_as_integer = in.boolean("rest_total_hits_as_int", false)});
  auto send = [out, search = call.search](const search_outcome& outcome) {
    send_outcome(out, outcome, search);
  };
  out.on_hang_up(node.search.search(std::move(call), or_fail(out, std::move(send))));
}

void check_count_request(const request& in) {
  const json_document body = in.json_body();
  for (const json_value& member : body.root())
    if (member.key() != "query")
      throw error{errors::parsing, "request does not support [{}]", member.key()};
  if (in.has("min_score") || in.integer("terminate_after", 0) != 0)
    throw error{errors::illegal_argument, "the parameter [{}] is not supported yet",
                in.has("min_score") ? "min_score" : "terminate_after"};
}

void send_count(const responder& out, const search_result& result) {
  if (result.timed_out)
    throw error{errors::search_timeout, "the count did not finish in the default search timeout"};
  std::string json;
  json_writer reply{json};
  reply.begin_object().key("count").integer(static_cast<std::int64_t>(result.found.total->value));
  write_shards(reply.key("_shards"), result.shards);
  write_clusters(reply, result.clusters);
  reply.end_object();
  out.send(200, std::move(json));
}

void count(const services& node, const request& in, const responder& out) {
  search_call call = call_from_url(in);
  check_count_request(in);
  call.options.type = search_type::query_then_fetch;  // Nothing is scored.
  call.search = parse_search({.body = in.body(),
                              .overrides = R"({"size":0,"track_total_hits":true})",
                              .now = node.context.wall_millis()});
  auto send = [out, search = call.search](const search_outcome& outcome) {
    if (const auto* result = std::get_if<search_result>(&outcome))
      send_count(out, *result);
    else
      send_outcome(out, outcome, search);
  };
  out.on_hang_up(node.search.search(std::move(call), or_fail(out, std::move(send))));
}

std::string render_msearch(std::chrono::nanoseconds took,
                           const std::vector<search_outcome>& outcomes,
                           const std::vector<parsed_search>& searches) {
  std::string json;
  json_writer reply{json};
  reply.begin_object().key("took").integer(took / std::chrono::milliseconds{1});
  reply.key("responses").begin_array();
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    write_outcome(reply.begin_object(), outcomes[i], searches[i]);
    reply.key("status").integer(status_of(outcomes[i])).end_object();
  }
  reply.end_array().end_object();
  return json;
}

void multi_search(const services& node, const request& in, const responder& out) {
  const auto started = node.context.now();
  const std::int64_t concurrent =
      in.integer("max_concurrent_searches", default_concurrent_searches);
  if (concurrent < 1)
    throw error{errors::illegal_argument, "maxConcurrentSearchRequests must be positive"};
  std::vector<search_call> calls =
      parse_msearch_body(in.required_body(), call_from_url(in),
                         {.now = node.context.wall_millis(),
                          .total_as_integer = in.boolean("rest_total_hits_as_int", false)});
  std::vector<parsed_search> searches;
  searches.reserve(calls.size());
  for (const search_call& call : calls)
    searches.push_back(call.search);
  auto send = [out, &node, started, searches = std::move(searches)](const auto& outcomes) {
    out.send(200, render_msearch(node.context.now() - started, outcomes, searches));
  };
  out.on_hang_up(node.search.search_many(std::move(calls), static_cast<std::size_t>(concurrent),
                                         or_fail(out, std::move(send))));
}

}  // namespace

void add_search_routes(router& routes) {
  routes.add("GET POST", "/_search /{index}/_search", off_loop_if_long<search>,
             {search_call_parameters, search_body_parameters, index_option_parameters,
              unsupported_search_parameters, "rest_total_hits_as_int"});
  routes.add("GET POST", "/_count /{index}/_count", off_loop_if_long<count>,
             {index_option_parameters, unsupported_search_parameters,
              "routing preference min_score terminate_after"});
  routes.add("GET POST", "/_msearch /{index}/_msearch", off_loop_if_long<multi_search>,
             {search_call_parameters, index_option_parameters,
              "max_concurrent_searches rest_total_hits_as_int"});
}

}  // namespace troupe
