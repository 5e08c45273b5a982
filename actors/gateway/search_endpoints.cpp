#include "actors/gateway/endpoints.hpp"
#include "actors/gateway/msearch_body.hpp"
#include "actors/gateway/query_parameters.hpp"
#include "actors/gateway/search_parameters.hpp"
#include "actors/gateway/search_support.hpp"

namespace troupe {
namespace {

constexpr std::int64_t default_concurrent_searches = 8;

void search(const services& node, const request& in, const responder& out) {
  search_call call = call_from_url(in);
  const std::string overrides = body_overrides(in);
  search_text text = common_search_text(node, in);
  text.body = in.body();
  text.overrides = overrides;
  text.is_scroll = in.has("scroll");
  call.search = parse_search(text);
  if (text.is_scroll && in.boolean("request_cache", false))
    throw validation_failure("[request_cache] cannot be used in a scroll context");
  if (text.is_scroll)
    call.hold = {schema::HoldKind::SCROLL, in.duration("scroll", {})};
  auto send = [out, search = call.search](const search_outcome& outcome) {
    send_outcome(out, outcome, search);
  };
  run_search(node, std::move(call), out, std::move(send));
}

void send_count(const responder& out, const search_result& result) {
  if (result.timed_out)
    throw error{errors::search_timeout, "the count did not finish in the default search timeout"};
  std::string json;
  json_writer reply{json};
  reply.begin_object().key("count").integer(static_cast<std::int64_t>(result.found.total->value));
  if (result.terminated_early)
    reply.key("terminated_early").boolean(*result.terminated_early);
  write_shards(reply.key("_shards"), result.shards);
  write_clusters(reply, result.clusters);
  reply.end_object();
  out.send(200, std::move(json));
}

void count_matches(const services& node, const request& in, const responder& out) {
  search_call call = call_from_url(in);
  check_only_query(in);
  if (!in.has("min_score"))
    call.options.type = search_type::query_then_fetch;  // Nothing is scored.
  const std::string overrides = body_overrides(in, [](json_writer& fixed) {
    fixed.key("size").integer(0).key("track_total_hits").boolean(true);
  });
  search_text text = common_search_text(node, in);
  text.body = in.body();
  text.overrides = overrides;
  call.search = parse_search(text);
  run_for_result(node, std::move(call), out,
                 [out](const search_result& result) { send_count(out, result); });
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
  const std::string overrides = body_overrides(in);
  search_text common = common_search_text(node, in);
  common.overrides = overrides;
  std::vector<search_call> calls =
      parse_msearch_body(in.required_body(), call_from_url(in), common);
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
              url_query_parameters, "rest_total_hits_as_int scroll"});
  routes.add("GET POST", "/_count /{index}/_count", off_loop_if_long<count_matches>,
             {index_option_parameters, url_query_parameters,
              "routing preference min_score terminate_after"});
  routes.add("GET POST", "/_msearch /{index}/_msearch", off_loop_if_long<multi_search>,
             {search_call_parameters, index_option_parameters,
              "max_concurrent_searches rest_total_hits_as_int"});
}

}  // namespace troupe
