#include <chrono>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "actors/gateway/document_get.hpp"
#include "actors/gateway/document_support.hpp"
#include "actors/gateway/endpoints.hpp"
#include "actors/jobs/write_parser.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/fetch/term_vector_request.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_documents = 10'000;
constexpr std::string_view option_parameters =
    "fields positions offsets payloads field_statistics term_statistics";

/// One document's request, which grows by layers: the URL, shared parameters, its own options.
class vector_get {
public:
  explicit vector_get(const request& in) : get_(document_get::from_url(in)) {
    json_writer out{layers_};
    out.begin_object();
    for (const std::string_view name :
         {"positions", "offsets", "payloads", "field_statistics", "term_statistics"})
      if (in.has(name))
        out.key(name).boolean(in.boolean(name, false));
    if (in.has("fields")) {
      out.key("fields").begin_array();
      for (const std::string& field : in.list("fields"))
        out.string(field);
      out.end_array();
    }
    out.end_object();
  }

  void add(const json_value& options) {
    json_writer out{layers_ += ','};
    out.begin_object();
    for (const json_value& member : options.as_object())
      if (!read_address(member, get_))
        out.key(member.key()).raw(member.raw());
    out.end_object();
  }

  [[nodiscard]] vector_get of(std::string_view id) const {
    vector_get copy = *this;
    copy.get_.id = id;
    return copy;
  }

  [[nodiscard]] const document_get& address() const noexcept { return get_; }
  [[nodiscard]] std::size_t size() const noexcept { return layers_.size(); }

  /// Throws a 400.
  void check() {
    const bool is_artificial =
        term_vector_request{json_document{options()}.root()}.document != nullptr;
    if (is_artificial && get_.id)
      throw error{errors::parse,
                  "failed to parse term vectors request. either [id] or [doc] can be specified, "
                  "but not both!"};
    if (is_artificial)
      get_.id.emplace();
    validation problems;
    get_.validate(problems);
    problems.check();
  }

  [[nodiscard]] routed_get route(const services& node, const get_options& how) const {
    routed_get routed = route_get(node.context, *node.cluster.state(), get_, how.preference);
    routed.wanted.term_vectors = options();
    return routed;
  }

private:
  [[nodiscard]] std::string options() const { return '[' + layers_ + ']'; }

  document_get get_;
  std::string layers_;
};

std::string with_took(document_answer answer, std::chrono::nanoseconds took) {
  answer.json.pop_back();
  return fmt::format(R"({},"took":{}}})", answer.json, took / std::chrono::milliseconds{1});
}

void term_vectors(const services& node, const request& in, const responder& out) {
  vector_get wanted{in};
  wanted.add(in.json_body().root());
  wanted.check();
  const get_options how = get_options_from(in);
  node.gets.read(
      {wanted.route(node, how)}, how,
      or_fail(out, [&node, out, began = node.context.now()](document_answers answers) {
        out.send(200, with_took(std::move(answers.front().value()), node.context.now() - began));
      }));
}

std::vector<vector_get> read_documents(const request& in) {
  const json_document body = in.json_body();
  vector_get shared{in};
  if (const json_value* parameters = body.root().find("parameters"))
    shared.add(*parameters);

  std::vector<vector_get> all;
  std::size_t bytes = 0;
  const auto add = [&](vector_get one) -> vector_get& {
    if (all.size() == max_documents)
      throw error{errors::illegal_argument, "[_mtermvectors] takes at most [{}] documents",
                  max_documents};
    check_answer_size(bytes += one.size());
    return all.emplace_back(std::move(one));
  };
  for (const std::string& id : in.list("ids"))
    add(shared.of(id));
  for (const json_value& member : body.root()) {
    if (member.key() == "docs")
      for (const json_value& options : member.as_array())
        add(shared).add(options);
    else if (member.key() == "ids")
      for (const json_value& id : member.as_array())
        add(shared.of(id.as_text()));
    else if (member.key() != "parameters")
      throw error{errors::parse, "no parameter named [{}] and type {}", member.key(),
                  member.token_name()};
  }
  if (all.empty())
    throw validation_failure("multi term vectors: no documents requested");
  for (vector_get& one : all)
    one.check();
  return all;
}

struct vector_item {
  document_get address;
  /// Why it could not be sent to a shard.
  std::optional<error> failure{};
};

/// `answers` has one for each item without a failure.
std::string render(const std::vector<vector_item>& items, document_answers answers,
                   std::chrono::nanoseconds took) {
  std::string json;
  json_writer out{json};
  out.begin_object().key("docs").begin_array();
  auto next = answers.begin();
  for (const vector_item& item : items) {
    check_answer_size(json.size());
    outcome<document_answer> answer =
        item.failure ? outcome<document_answer>{*item.failure} : std::move(*next++);
    if (answer.ok())
      out.raw(with_took(std::move(answer.value()), took));
    else
      write_failed_document(out, *item.address.index, *item.address.id, answer.failure());
  }
  out.end_array().end_object();
  return json;
}

void route_many(const services& node, const request& in, const responder& out) {
  const get_options how = get_options_from(in);
  std::vector<vector_item> items;
  std::vector<routed_get> gets;
  for (const vector_get& wanted : read_documents(in)) {
    items.push_back({wanted.address()});
    if (auto routed = attempt([&] { return wanted.route(node, how); }); routed.ok())
      gets.push_back(std::move(routed.value()));
    else
      items.back().failure = routed.failure();
  }
  if (gets.empty())
    return out.send(200, render(items, {}, {}));
  node.gets.read(std::move(gets), how,
                 or_fail(out, [&node, out, items = std::move(items),
                               began = node.context.now()](document_answers answers) {
                   out.send(200, render(items, std::move(answers), node.context.now() - began));
                 }));
}

void multi_term_vectors(const services& node, const request& in, const responder& out) {
  run_for(out, node.context.jobs, job_kind::search, false,
          [&node, &in, out] { route_many(node, in, out); });
}

}  // namespace

void add_term_vector_routes(router& routes) {
  constexpr std::string_view address = "preference realtime routing version version_type";
  routes.add("GET POST", "/{index}/_termvectors /{index}/_termvectors/{id}", term_vectors,
             {address, option_parameters});
  routes.add("GET POST", "/_mtermvectors /{index}/_mtermvectors", multi_term_vectors,
             {address, option_parameters, "ids"});
}

}  // namespace troupe
