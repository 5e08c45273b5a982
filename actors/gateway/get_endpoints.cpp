#include <absl/container/flat_hash_set.h>

#include <atomic>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "actors/gateway/document_get.hpp"
#include "actors/gateway/document_support.hpp"
#include "actors/gateway/endpoints.hpp"
#include "actors/gateway/node_selectors.hpp"
#include "actors/jobs/write_parser.hpp"
#include "actors/shard/local_shard.hpp"
#include "engine/base/json_writer.hpp"

// A get reads its shard from the thread that took the request, unless it must wait for a refresh.
namespace troupe {
namespace {

constexpr std::size_t max_inline_gets = 100;
constexpr std::size_t max_inline_body_bytes = std::size_t{16} << 10;
constexpr std::size_t max_answer_bytes = std::size_t{512} << 20;

/// Calls `answer` in a job once the shards have been refreshed. One that cannot be has stopped, and
/// reading it will say why.
template <class Answer>
void refresh_then(const services& node, const responder& out,
                  const std::vector<std::shared_ptr<local_shard>>& shards, Answer answer) {
  const auto unrefreshed = std::make_shared<std::atomic<std::size_t>>(shards.size());
  for (const std::shared_ptr<local_shard>& shard : shards)
    shard->store().refresh([&node, out, unrefreshed, answer](const error* /*failure*/) {
      if (--*unrefreshed == 0)
        run_for(out, node.context.jobs, job_kind::search, false, answer);
    });
}

void get_one(const services& node, const request& in, const responder& out, document_get asked,
             void (*answer)(const routed_get&, const responder&)) {
  validation problems;
  asked.validate(problems);
  problems.check();
  check_preferred_nodes(node, in.text("preference"));
  const routed_get get{node, *node.cluster.state(), std::move(asked)};
  if (get.needs_refresh(in.boolean("refresh", false)))
    refresh_then(node, out, {get.shard()}, [get, out, answer] { answer(get, out); });
  else
    answer(get, out);
}

void get_document(const services& node, const request& in, const responder& out) {
  get_one(node, in, out, document_get::from_url(in),
          [](const routed_get& get, const responder& client) {
            std::string json;
            const bool found = get.write(json);
            client.send(found ? 200 : 404, std::move(json));
          });
}

void get_source(const services& node, const request& in, const responder& out) {
  document_get asked = document_get::from_url(in);
  validation problems;
  if (asked.source && !asked.source->enabled)
    problems.add("fetching source can not be disabled");
  problems.check();
  get_one(node, in, out, std::move(asked),
          [](const routed_get& get, const responder& client) { client.send(200, get.source()); });
}

struct multi_get_item {
  std::string index;
  std::string id;
  outcome<routed_get> get;
};

std::string multi_get_answer(std::vector<multi_get_item>& items) {
  std::string json = R"({"docs":[)";
  for (multi_get_item& item : items) {
    const std::size_t start = json.size();
    if (start > max_answer_bytes)
      throw error{errors::illegal_argument,
                  "the answer to an mget may take at most [{}] bytes; ask for fewer documents",
                  max_answer_bytes};
    if (const auto read = attempt([&] { item.get.value().write(json); }); !read.ok()) {
      json.resize(start);
      json_writer out{json};
      out.begin_object().key("_index").string(item.index).key("_id").string(item.id);
      write_error_with_root_cause(out.key("error"), read.failure());
      out.end_object();
    }
    json += ',';
  }
  json.back() = ']';
  json += '}';
  return json;
}

void route_multi_get(const services& node, const request& in, const responder& out) {
  std::ignore = in.required_body();
  check_preferred_nodes(node, in.text("preference"));
  const bool refresh = in.boolean("refresh", false);
  const state_ptr state = node.cluster.state();
  const auto items = std::make_shared<std::vector<multi_get_item>>();
  std::vector<std::shared_ptr<local_shard>> stale;
  absl::flat_hash_set<const local_shard*> seen;
  for (document_get& asked : parse_multi_get(in.json_body().root(), document_get::from_url(in))) {
    items->push_back({asked.index.value_or(""), asked.id.value_or(""), attempt([&] {
                        return routed_get{node, *state, std::move(asked)};
                      })});
    outcome<routed_get>& get = items->back().get;
    if (get.ok() && get.value().needs_refresh(refresh) &&
        seen.insert(get.value().shard().get()).second)
      stale.push_back(get.value().shard());
  }
  const auto answer = [items, out] { out.send(200, multi_get_answer(*items)); };
  if (stale.empty())
    run_for(out, node.context.jobs, job_kind::search, items->size() <= max_inline_gets, answer);
  else
    refresh_then(node, out, stale, answer);
}

void multi_get(const services& node, const request& in, const responder& out) {
  run_for(out, node.context.jobs, job_kind::search, in.body().size() <= max_inline_body_bytes,
          [&node, &in, out] { route_multi_get(node, in, out); });
}

}  // namespace

void add_get_routes(router& routes) {
  constexpr std::string_view common = "preference realtime refresh routing";
  constexpr std::string_view versions = "version version_type";
  routes.add("GET HEAD", "/{index}/_doc/{id}", get_document,
             {common, versions, source_parameter_names, "stored_fields"});
  routes.add("GET HEAD", "/{index}/_source/{id}", get_source,
             {common, versions, source_parameter_names});
  routes.add("GET POST", "/_mget /{index}/_mget", multi_get,
             {common, source_parameter_names, "stored_fields"});
}

}  // namespace troupe
