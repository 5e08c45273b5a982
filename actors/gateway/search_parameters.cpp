#include "actors/gateway/search_parameters.hpp"

#include <vector>

#include "actors/gateway/document_support.hpp"
#include "actors/gateway/query_parameters.hpp"
#include "engine/base/json_writer.hpp"

namespace troupe {
namespace {

std::optional<std::size_t> count_from(const request& in, std::string_view name, std::int64_t least,
                                      std::string_view label) {
  if (!in.has(name))
    return std::nullopt;
  const std::int64_t count = in.integer(name, 0);
  if (count < least)
    throw error{errors::illegal_argument, "{} must be >= {}", label, least};
  return static_cast<std::size_t>(count);
}

search_options options_from(const request& in) {
  search_options options;
  if (const auto type = in.find("search_type"))
    options.type = parse_search_type(*type);
  if (in.has("allow_partial_search_results"))
    options.allow_partial_results = in.boolean("allow_partial_search_results", false);
  options.max_concurrent_shard_requests =
      count_from(in, "max_concurrent_shard_requests", 1, "maxConcurrentShardRequests")
          .value_or(options.max_concurrent_shard_requests);
  options.batched_reduce_size = count_from(in, "batched_reduce_size", 2, "batchedReduceSize")
                                    .value_or(options.batched_reduce_size);
  options.pre_filter_shard_size = count_from(in, "pre_filter_shard_size", 1, "preFilterShardSize");
  return options;
}

void write_list(json_writer& out, const std::vector<std::string>& items) {
  out.begin_array();
  for (const std::string& item : items)
    out.string(item);
  out.end_array();
}

/// From `price:desc,_score`.
void write_sort(json_writer& out, const std::vector<std::string>& keys) {
  out.begin_array();
  for (const std::string_view key : keys) {
    if (const auto colon = key.rfind(':'); colon != std::string_view::npos)
      out.begin_object().key(key.substr(0, colon)).string(key.substr(colon + 1)).end_object();
    else
      out.string(key);
  }
  out.end_array();
}

void write_source(json_writer& out, const source_filter& filter) {
  if (!filter.enabled) {
    out.boolean(false);
    return;
  }
  write_list(out.begin_object().key("includes"), filter.includes);
  write_list(out.key("excludes"), filter.excludes);
  out.end_object();
}

void write_suggest(json_writer& out, const request& in) {
  const auto field = in.find("suggest_field");
  if (!field) {
    for (const std::string_view name : {"suggest_text", "suggest_size", "suggest_mode"})
      if (in.has(name))
        throw error{errors::illegal_argument,
                    "request contains parameters [{}] but missing 'suggest_field' parameter.",
                    name};
    return;
  }
  out.key("suggest").begin_object().key(*field).begin_object();
  if (in.has("suggest_text") || in.has("q"))
    out.key("text").string(in.text("suggest_text", in.text("q")));
  out.key("term").begin_object().key("field").string(*field);
  out.key("suggest_mode").string(in.text("suggest_mode", "missing"));
  out.key("size").integer(in.integer("suggest_size", 5)).end_object().end_object().end_object();
}

}  // namespace

search_call call_from_url(const request& in) {
  // These change no answer, but they must be valid.
  for (const std::string_view flag : {"request_cache", "ccs_minimize_roundtrips"})
    std::ignore = in.boolean(flag, false);
  return {.indices = std::string{in.text("index")},
          .index_options = in.index_options(),
          .routing = std::string{in.text("routing")},
          .preference = std::string{in.text("preference")},
          .options = options_from(in)};
}

std::string body_overrides(const request& in, absl::FunctionRef<void(json_writer&)> add_more) {
  std::string json;
  json_writer out{json};
  out.begin_object();
  for (const std::string_view name : {"from", "size", "terminate_after"})
    if (in.has(name))
      out.key(name).integer(in.integer(name, 0));
  for (const std::string_view name :
       {"track_scores", "version", "seq_no_primary_term", "explain", "include_named_queries_score"})
    if (in.has(name))
      out.key(name).boolean(in.boolean(name, false));
  for (const std::string_view name : {"timeout", "min_score"})
    if (const auto text = in.find(name))
      out.key(name).string(*text);
  for (const std::string_view name : {"stored_fields", "docvalue_fields"})
    if (in.has(name))
      write_list(out.key(name), in.list(name));
  if (const auto limit = in.find("track_total_hits"))
    out.key("track_total_hits").string(limit->empty() ? "true" : *limit);
  if (in.has("sort"))
    write_sort(out.key("sort"), in.list("sort"));
  if (const auto filter = source_parameters(in))
    write_source(out.key("_source"), *filter);
  write_url_query(out, in);
  write_suggest(out, in);
  add_more(out);
  out.end_object();
  return json == "{}" ? std::string{} : json;
}

search_type parse_search_type(std::string_view name) {
  if (name == "query_then_fetch")
    return search_type::query_then_fetch;
  if (name == "dfs_query_then_fetch")
    return search_type::dfs_query_then_fetch;
  throw error{errors::illegal_argument, "No search type for [{}]", name};
}

}  // namespace troupe
