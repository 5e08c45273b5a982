#include "actors/gateway/search_support.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

namespace troupe {

search_text common_search_text(const services& node, const request& in) {
  const auto state = node.cluster.state();
  const auto& cluster = state->globals().settings;
  const std::int64_t max_buckets =
      cluster.integer("search.max_buckets", search_text::default_max_buckets);
  return {.now = node.context.wall_millis(),
          .total_as_integer = in.boolean("rest_total_hits_as_int", false),
          .typed_keys = in.boolean("typed_keys", false),
          .allows_expensive = cluster.boolean("search.allow_expensive_queries", true),
          .max_buckets = static_cast<std::uint64_t>(std::max<std::int64_t>(max_buckets, 0)),
          .random_seed = node.context.random()};
}

bool check_only_query(const request& in) {
  const json_document body = in.json_body();
  for (const json_value& member : body.root())
    if (member.key() != "query")
      throw error{errors::parsing, "request does not support [{}]", member.key()};
  return !body.root().empty();
}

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

}  // namespace troupe
