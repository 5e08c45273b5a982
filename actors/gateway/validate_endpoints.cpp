#include <absl/strings/ascii.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "actors/cluster/cluster_service.hpp"
#include "actors/gateway/document_support.hpp"
#include "actors/gateway/endpoints.hpp"
#include "actors/gateway/query_parameters.hpp"
#include "actors/gateway/search_support.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/phases/search_profile.hpp"
#include "engine/query/description.hpp"
#include "engine/query/query_parser.hpp"

// A query is checked against each index's mapping on this node. Only what needs the index's terms
// or other documents takes a search, which stops at the first match and reports what it ran.
namespace troupe {
namespace {

/// What one index, or one of its shards, makes of the query.
struct verdict {
  std::string index;
  /// Absent if it speaks for the whole index.
  std::optional<std::uint32_t> shard{};
  bool is_valid = true;
  /// The query's description, or what is wrong with it.
  std::string explanation{};

  [[nodiscard]] bool is_of(std::string_view name, std::uint32_t number) const noexcept {
    return index == name && shard.value_or(number) == number;
  }
};

/// Such as `ParsingException[…]; nested: …;`, which is what clients look for.
std::string spelled(const error& failure) {
  std::string text;
  for (const error* each = &failure; each != nullptr; each = each->cause()) {
    text += each == &failure ? "" : " nested: ";
    bool begins_word = true;
    for (const char letter : each->type())
      if (const bool is_first = std::exchange(begins_word, letter == '_'); letter != '_')
        text += is_first ? absl::ascii_toupper(static_cast<unsigned char>(letter)) : letter;
    text += fmt::format("[{}]{}", each->reason(), failure.cause() == nullptr ? "" : ";");
  }
  return text;
}

bool wants_explanations(const request& in) {
  return in.boolean("explain", false) || in.boolean("rewrite", false);
}

void send_refusal(const responder& out, const error& failure) {
  std::string json;
  json_writer reply{json};
  reply.begin_object().key("valid").boolean(false);
  if (out.asked().boolean("explain", false))
    reply.key("error").string(spelled(failure));
  reply.end_object();
  out.send(200, std::move(json));
}

void send_verdicts(const responder& out, const std::vector<verdict>& verdicts) {
  std::string json;
  json_writer reply{json};
  const std::int64_t count = std::ssize(verdicts);
  reply.begin_object().key("_shards").begin_object().key("total").integer(count);
  reply.key("successful").integer(count).key("failed").integer(0).end_object();
  reply.key("valid").boolean(std::ranges::all_of(verdicts, &verdict::is_valid));
  if (wants_explanations(out.asked()) && !verdicts.empty()) {
    reply.key("explanations").begin_array();
    for (const verdict& each : verdicts) {
      reply.begin_object().key("index").string(each.index);
      if (each.shard)
        reply.key("shard").integer(*each.shard);
      reply.key("valid").boolean(each.is_valid);
      reply.key(each.is_valid ? "explanation" : "error").string(each.explanation).end_object();
    }
    reply.end_array();
  }
  reply.end_object();
  out.send(200, std::move(json));
}

/// An object whose only member is `query`.
json_document body_of(const request& in) {
  if (check_only_query(in))
    return in.json_body();
  std::string from_url;
  json_writer url{from_url};
  write_url_query(url.begin_object(), in);
  url.end_object();
  return json_document{in.has("q") ? from_url : R"({"query":{"match_all":{}}})"};
}

verdict judge(const json_value& clause, const resolved_index& target, query_context context) {
  const index_state& index = *target.index;
  context.index_name = index.name;
  try {
    query wanted = parse_query(clause, *index.mapping, context);
    if (target.filters.empty())
      return {index.name, {}, true, describe(wanted)};
    bool_query aliases;
    for (const std::string_view filter : target.filters)
      aliases.should.push_back(parse_query(json_document{filter}.root(), *index.mapping, context));
    bool_query narrowed;
    narrowed.must.push_back(std::move(wanted));
    narrowed.filter.push_back(aliases.should.size() == 1 ? std::move(aliases.should.front())
                                                         : query{std::move(aliases)});
    return {index.name, {}, true, describe(query{std::move(narrowed)})};
  } catch (const error& failure) {
    return {index.name, {}, false, spelled(failure)};
  }
}

/// Amends the verdicts by what the shards said.
void answer_from_shards(const responder& out, std::vector<verdict> verdicts,
                        const search_outcome& outcome) {
  if (const auto* failure = std::get_if<error>(&outcome))
    throw error{*failure};
  const auto* result = std::get_if<search_result>(&outcome);
  const std::vector<shard_failure>& failures =
      result != nullptr ? result->shards.failures : std::get<phase_failure>(outcome).failures;
  for (verdict& each : verdicts) {
    if (result != nullptr && result->profile)
      for (const search_profile::shard& ran : result->profile->shards)
        if (each.is_valid && each.is_of(ran.index, ran.number) && !ran.query.empty())
          each.explanation = ran.query;
    for (const shard_failure& failed : failures) {
      if (failed.cause.status() != 400)
        throw error{failed.cause};
      if (each.is_of(failed.index, failed.shard))
        each = {each.index, each.shard, false, spelled(failed.cause)};
    }
  }
  send_verdicts(out, verdicts);
}

void ask_shards(const services& node, const responder& out, const json_value& body,
                const resolve_options& options, std::vector<verdict> verdicts) {
  const request& in = out.asked();
  search_call call{.indices = std::string{in.text("index")},
                   .index_options = options,
                   .preference = in.boolean("all_shards", false) ? "" : "_shards:0",
                   .options = {.type = search_type::query_then_fetch,
                               .allow_partial_results = true,
                               .pre_filter_shard_size = verdicts.size()}};
  search_text text = common_search_text(node, in);
  text.body = body.raw();
  text.overrides = R"({"size":0,"terminate_after":1,"profile":true})";
  call.search = parse_search(text);
  run_search(node, std::move(call), out,
             [out, verdicts = std::move(verdicts)](const search_outcome& outcome) {
               answer_from_shards(out, verdicts, outcome);
             });
}

void validate_now(const services& node, const request& in, const responder& out) {
  const bool rewrites = in.boolean("rewrite", false);
  const bool asks_all_shards = in.boolean("all_shards", false);
  json_document body;
  bool looks_up = false;
  try {
    body = body_of(in);
    looks_up = !check_query(*body.root().begin()).empty();
  } catch (const error& failure) {
    send_refusal(out, failure);
    return;
  }

  const state_ptr state = node.cluster.state();
  const resolve_options options = in.index_options({.allow_no_indices = false});
  const search_text text = common_search_text(node, in);
  const query_context context{.now = text.now, .allows_expensive = text.allows_expensive};
  std::vector<verdict> verdicts;
  for (const resolved_index& target : resolve_indices(*state, in.text("index"), options)) {
    const verdict found = judge(*body.root().begin(), target, context);
    if (!asks_all_shards)
      verdicts.push_back(found);
    else
      for (const std::uint32_t shard : target.shards({}))
        verdicts.emplace_back(found).shard = shard;
  }
  if ((rewrites || looks_up) && std::ranges::any_of(verdicts, &verdict::is_valid))
    ask_shards(node, out, body.root(), options, std::move(verdicts));
  else
    send_verdicts(out, verdicts);
}

void validate(const services& node, const request& in, const responder& out) {
  run_for(out, node.context.jobs, job_kind::search, false,
          [&node, &in, out] { validate_now(node, in, out); });
}

}  // namespace

void add_validate_routes(router& routes) {
  routes.add("GET POST", "/_validate/query /{index}/_validate/query", validate,
             {index_option_parameters, url_query_parameters, "explain rewrite all_shards"});
}

}  // namespace troupe
