#include <string>
#include <vector>

#include "actors/gateway/endpoints.hpp"
#include "actors/gateway/search_parameters.hpp"
#include "actors/gateway/search_support.hpp"
#include "actors/search/paging/hold_census.hpp"
#include "actors/search/paging/hold_id.hpp"
#include "engine/base/units.hpp"

namespace troupe {
namespace {

using hold_action = schema::HoldsRequest::Action;

constexpr schema::HoldKind scroll_kind = schema::HoldKind::SCROLL;
constexpr schema::HoldKind point_kind = schema::HoldKind::POINT_IN_TIME;
constexpr std::size_t max_ids = 10'000;

[[noreturn]] void refuse_member(const json_value& member) {
  throw error{errors::illegal_argument,
              "Unknown parameter [{}] in request body or parameter is of the wrong type[{}] ",
              member.key(), member.token_name()};
}

/// `ids`, unless the body's one member, `key`, has others.
std::vector<std::string> ids_from(const request& in, std::string_view key,
                                  std::vector<std::string> ids = {}) {
  const json_document body = in.json_body();
  for (const json_value& member : body.root()) {
    if (member.key() != key)
      refuse_member(member);
    ids = member.as_texts();
  }
  if (ids.size() > max_ids)
    throw error{errors::illegal_argument, "a request may name at most [{}] ids", max_ids};
  return ids;
}

void send_freed(const responder& out, std::uint16_t status, const hold_report& report) {
  std::string json;
  json_writer reply{json};
  reply.begin_object().key("succeeded").boolean(report.unanswered.empty());
  reply.key("num_freed").integer(static_cast<std::int64_t>(report.shard_count)).end_object();
  out.send(status, std::move(json));
}

// Scrolls.

struct page_request {
  std::string id;
  /// Without one, the page is the last.
  std::optional<std::chrono::nanoseconds> keep_alive{};
};

page_request read_page_request(const request& in) {
  page_request page{std::string{in.text("scroll_id")}};
  if (in.has("scroll"))
    page.keep_alive = in.duration("scroll", {});
  const json_document body = in.json_body();
  for (const json_value& member : body.root()) {
    if (member.key() == "scroll_id" && member.is(json_kind::string))
      page.id = member.text();
    else if (member.key() == "scroll" && member.is(json_kind::string))
      page.keep_alive = parse_duration(member.text(), "scroll");
    else
      refuse_member(member);
  }
  if (page.id.empty())
    throw validation_failure("scrollId is missing");
  return page;
}

void next_page(const services& node, const request& in, const responder& out) {
  const page_request page = read_page_request(in);
  const hold_id scroll = read_hold_id(page.id, scroll_kind);
  search_call call;
  call.search = parse_search({.body = as_view(scroll->getOutline()),
                              .total_as_integer = in.boolean("rest_total_hits_as_int", false),
                              .is_scroll = true});
  if (scroll->getAllowsPartial())
    call.options.allow_partial_results = true;
  call.hold = {scroll_kind, page.keep_alive.value_or(std::chrono::nanoseconds{}), page.id};
  auto send = [&node, out, page, search = call.search](search_outcome& outcome) {
    auto* result = std::get_if<search_result>(&outcome);
    if (page.keep_alive || result == nullptr)
      return send_outcome(out, outcome, search);
    result->hold_id.clear();
    node.search.tend_holds(
        {scroll_kind, hold_action::RELEASE, {page.id}},
        or_fail(out, [out, search, last = std::move(outcome)](const hold_report& /*report*/) {
          send_outcome(out, last, search);
        }));
  };
  run_search(node, std::move(call), out, std::move(send));
}

void clear_scrolls(const services& node, const request& in, const responder& out) {
  std::vector<std::string> ids = ids_from(in, "scroll_id", in.list("scroll_id"));
  if (ids.empty())
    throw validation_failure("no scroll ids specified");
  const bool clears_all = ids.size() == 1 && ids[0] == "_all";
  if (clears_all)
    ids.clear();
  node.search.tend_holds({scroll_kind, hold_action::RELEASE, std::move(ids)},
                         or_fail(out, [out, clears_all](const hold_report& report) {
                           send_freed(out, clears_all || report.shard_count > 0 ? 200 : 404,
                                      report);
                         }));
}

// Points in time. One is opened by a search that wants no hits.

/// Calls `write(json_writer&, const search_result&)` for the members that come before `_shards`.
template <class Write>
void open_point(const services& node, const request& in, const responder& out, search_call call,
                const json_value* index_filter, Write write) {
  if (!in.has("keep_alive"))
    throw validation_failure("[keep_alive] is not specified");
  const std::string body =
      index_filter != nullptr ? fmt::format(R"({{"query":{}}})", index_filter->raw()) : "";
  search_text text = common_search_text(node, in);
  text.body = body;
  text.overrides = R"({"size":0,"track_total_hits":false})";
  call.search = parse_search(text);
  call.options.type = search_type::query_then_fetch;
  call.hold = {point_kind, in.duration("keep_alive", {})};
  run_for_result(node, std::move(call), out, [&node, out, write](const search_result& result) {
    std::string json;
    json_writer reply{json};
    write(reply.begin_object(), result);
    write_shards(reply.key("_shards"), result.shards);
    reply.end_object();
    // The nodes learn its id only now, so that they can list it.
    node.search.tend_holds(
        {point_kind, hold_action::LABEL, {result.hold_id}},
        or_fail(out, [out, json](const hold_report& /*report*/) { out.send(200, json); }));
  });
}

void open_pit(const services& node, const request& in, const responder& out) {
  const json_document body = in.json_body();
  for (const json_value& member : body.root())
    if (member.key() != "index_filter")
      throw error{errors::malformed_json, "[open_point_in_time_request] unknown field [{}]",
                  member.key()};
  open_point(node, in, out, call_from_url(in), body.root().find("index_filter"),
             [](json_writer& reply, const search_result& result) {
               reply.key("id").string(result.hold_id);
             });
}

void close_pit(const services& node, const request& in, const responder& out) {
  std::vector<std::string> ids = ids_from(in, "id");
  if (ids.empty())
    throw error{errors::illegal_argument, "search context id is is not provided"};
  node.search.tend_holds({point_kind, hold_action::RELEASE, std::move(ids)},
                         or_fail(out, [out](const hold_report& report) {
                           const bool is_done = report.unanswered.empty() || report.shard_count > 0;
                           send_freed(out, is_done ? 200 : 404, report);
                         }));
}

// OpenSearch's paths, in its shapes.

void write_point(json_writer& out, const std::string& id) {
  out.key("pit_id").string(id);
  out.key("creation_time").integer(read_hold_id(id, point_kind)->getCreatedMillis());
}

void create_point(const services& node, const request& in, const responder& out) {
  search_call call = call_from_url(in);
  if (in.has("allow_partial_pit_creation"))
    call.options.allow_partial_results = in.boolean("allow_partial_pit_creation", false);
  open_point(
      node, in, out, std::move(call), nullptr,
      [](json_writer& reply, const search_result& result) { write_point(reply, result.hold_id); });
}

void list_points(const services& node, const request& /*in*/, const responder& out) {
  node.search.tend_holds({point_kind, hold_action::LIST},
                         or_fail(out, [out](const hold_report& report) {
                           std::string json;
                           json_writer reply{json};
                           reply.begin_object().key("pits").begin_array();
                           for (const auto& [id, keep_alive] : report.found) {
                             write_point(reply.begin_object(), id);
                             reply.key("keep_alive").integer(keep_alive.count()).end_object();
                           }
                           reply.end_array().end_object();
                           out.send(200, std::move(json));
                         }));
}

/// No ids stand for all.
void release_points(const services& node, const responder& out,
                    const std::vector<std::string>& ids) {
  auto send = [out, ids](const hold_report& report) {
    std::string json;
    json_writer reply{json};
    const auto write = [&](const std::string& id, bool is_released) {
      reply.begin_object().key("successful").boolean(is_released);
      reply.key("pit_id").string(id).end_object();
    };
    reply.begin_object().key("pits").begin_array();
    for (const std::string& id : ids)
      write(id, !report.unanswered.contains(id));
    if (ids.empty())
      for (const auto& [id, keep_alive] : report.found)
        write(id, report.unanswered.empty());
    reply.end_array().end_object();
    out.send(200, std::move(json));
  };
  node.search.tend_holds({point_kind, hold_action::RELEASE, ids}, or_fail(out, std::move(send)));
}

void delete_points(const services& node, const request& in, const responder& out) {
  const std::vector<std::string> ids = ids_from(in, "pit_id");
  if (ids.empty())
    throw validation_failure("no pit ids specified");
  release_points(node, out, ids);
}

void delete_all_points(const services& node, const request& /*in*/, const responder& out) {
  release_points(node, out, {});
}

}  // namespace

void add_paging_routes(router& routes) {
  routes.add("GET POST", "/_search/scroll /_search/scroll/{scroll_id}", off_loop_if_long<next_page>,
             {"scroll scroll_id rest_total_hits_as_int"});
  routes.add("DELETE", "/_search/scroll /_search/scroll/{scroll_id}",
             off_loop_if_long<clear_scrolls>, {"scroll_id"});

  routes.add("POST", "/{index}/_pit", off_loop_if_long<open_pit>,
             {index_option_parameters,
              "keep_alive routing preference allow_partial_search_results "
              "max_concurrent_shard_requests"});
  routes.add("DELETE", "/_pit", off_loop_if_long<close_pit>);

  routes.add("POST", "/{index}/_search/point_in_time", create_point,
             {index_option_parameters, "keep_alive routing preference allow_partial_pit_creation"});
  routes.add("DELETE", "/_search/point_in_time", off_loop_if_long<delete_points>);
  routes.add("GET", "/_search/point_in_time/_all", list_points);
  routes.add("DELETE", "/_search/point_in_time/_all", delete_all_points);
}

}  // namespace troupe
