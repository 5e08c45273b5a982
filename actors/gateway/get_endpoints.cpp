#include <algorithm>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "actors/gateway/document_get.hpp"
#include "actors/gateway/document_support.hpp"
#include "actors/gateway/endpoints.hpp"
#include "actors/jobs/bulk_routing.hpp"
#include "actors/jobs/write_parser.hpp"
#include "actors/runtime/links.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/index/store/shard_store.hpp"

// A get reads this node's copy from the thread that took the request, if it can.
namespace troupe {
namespace {

constexpr error_kind resource_not_found{"resource_not_found_exception", 404};
constexpr std::size_t max_inline_body_bytes = std::size_t{16} << 10;

error explained(const error& failure, const routed_get& get) {
  const bool is_about_shard = failure.is(errors::version_conflict) || failure.status() >= 500;
  return is_about_shard ? in_shard(failure, *get.index, get.shard) : failure;
}

/// An index is created once every linked node knows of it. A node that has lost a link may have
/// been passed over, and must not deny a document that exists.
routed_get route_if_informed(const services& node, const cluster_state& state, document_get asked,
                             const read_preference& preference) {
  try {
    return route_get(node.context, state, std::move(asked), preference);
  } catch (const error& failure) {
    const auto is_out_of_reach = [&](const member_ptr& other) {
      return state.is_up(other->id) && !node.peers.is_linked(other->id);
    };
    if (!failure.is(errors::index_not_found) ||
        std::ranges::none_of(state.members(), is_out_of_reach))
      throw;
    throw error{errors::not_linked,
                "this node is cut off from others, and cannot tell whether the index exists"}
        .caused_by(failure);
  }
}

/// Nothing if the get must wait, or go to another node.
std::optional<outcome<document_answer>> try_here(const services& node, const routed_get& get,
                                                 const get_options& options) {
  auto answer = attempt([&] { return node.gets.read_here(get, options); });
  if (!answer.ok())
    return answer.failure();
  return std::move(answer.value());
}

void send_document(const responder& out, const routed_get& get, outcome<document_answer> read) {
  if (!read.ok())
    return out.fail(explained(read.failure(), get));
  document_answer& answer = read.value();
  if (answer.json.empty())
    throw error{resource_not_found, "{} not found [{}]/[{}]", answer.found ? "Source" : "Document",
                get.index->name, get.wanted.id};
  out.send(answer.found ? 200 : 404, std::move(answer.json));
}

void get_one(const services& node, const request& in, const responder& out, bool only_source) {
  document_get asked = document_get::from_url(in);
  validation problems;
  if (only_source && asked.source && !asked.source->enabled)
    problems.add("fetching source can not be disabled");
  asked.validate(problems);
  problems.check();
  get_options options = get_options_from(in);
  routed_get get =
      route_if_informed(node, *node.cluster.state(), std::move(asked), options.preference);
  get.wanted.only_source = only_source;
  if (auto answer = try_here(node, get, options))
    return send_document(out, get, std::move(*answer));
  node.gets.read({get}, std::move(options), or_fail(out, [out, get](document_answers answers) {
                   send_document(out, get, std::move(answers.front()));
                 }));
}

void get_document(const services& node, const request& in, const responder& out) {
  get_one(node, in, out, false);
}

void get_source(const services& node, const request& in, const responder& out) {
  get_one(node, in, out, true);
}

struct multi_get_item {
  /// As the client wrote them.
  std::string index;
  std::string id;
  outcome<routed_get> get;
  /// Nothing while it is with other nodes.
  std::optional<outcome<document_answer>> answer{};
};

using multi_get_items = std::vector<multi_get_item>;

/// `late` has an answer for each item that lacks one.
std::string multi_get_answer(multi_get_items& items, document_answers late) {
  std::string json = R"({"docs":[)";
  auto next_late = late.begin();
  for (multi_get_item& item : items) {
    check_answer_size(json.size());
    outcome<document_answer> answer = std::move(item.answer ? *item.answer : *next_late++);
    if (answer.ok()) {
      json += answer.value().json;
    } else {
      json_writer out{json};
      write_failed_document(
          out, item.index, item.id,
          item.get.ok() ? explained(answer.failure(), item.get.value()) : answer.failure());
    }
    json += ',';
  }
  json.back() = ']';
  json += '}';
  return json;
}

void read_multi_get(const services& node, const responder& out,
                    const std::shared_ptr<multi_get_items>& items, const get_options& options) {
  std::vector<routed_get> elsewhere;
  std::size_t bytes = 0;
  for (multi_get_item& item : *items) {
    check_answer_size(bytes);
    if (item.get.ok())
      item.answer = try_here(node, item.get.value(), options);
    else
      item.answer = item.get.failure();
    if (!item.answer)
      elsewhere.push_back(item.get.value());
    else if (item.answer->ok())
      bytes += item.answer->value().json.size();
  }
  if (elsewhere.empty())
    return out.send(200, multi_get_answer(*items, {}));
  node.gets.read(
      std::move(elsewhere), options, or_fail(out, [&node, out, items](document_answers late) {
        run_for(out, node.context.jobs, job_kind::search, items->size() <= max_inline_gets,
                [out, items, late = std::move(late)]() mutable {
                  out.send(200, multi_get_answer(*items, std::move(late)));
                });
      }));
}

void route_multi_get(const services& node, const request& in, const responder& out) {
  std::ignore = in.required_body();
  const get_options options = get_options_from(in);
  const state_ptr state = node.cluster.state();
  const auto items = std::make_shared<multi_get_items>();
  for (document_get& asked : parse_multi_get(in.json_body().root(), document_get::from_url(in))) {
    items->push_back({asked.index.value_or(""), asked.id.value_or(""), attempt([&] {
                        return route_if_informed(node, *state, std::move(asked),
                                                 options.preference);
                      })});
  }
  run_for(out, node.context.jobs, job_kind::search, items->size() <= max_inline_gets,
          [&node, out, items, options] { read_multi_get(node, out, items, options); });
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
