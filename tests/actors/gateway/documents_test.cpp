#include <fmt/format.h>

#include <array>
#include <boost/test/unit_test.hpp>

#include "tests/actors/gateway/node_fixture.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

struct documents_fixture : node_fixture {
  std::string get(std::string target, std::string body = "") {
    return call("GET", std::move(target), std::move(body)).body;
  }

  /// The status of each item, with spaces between.
  std::string bulk_statuses(const std::string& target, std::string body) {
    const json_document answer{call("POST", target, std::move(body)).body};
    std::vector<std::string_view> statuses;
    for (const json_value& item : *answer.root().find("items"))
      statuses.push_back(item.begin()->find("status")->text());
    return fmt::format("{}", fmt::join(statuses, " "));
  }

  std::int64_t stat(std::string_view section, std::string_view name) {
    const json_document stats{get("/t/_stats")};
    return stats.root().find("_all")->find("total")->find(section)->find(name)->as_integer();
  }

  bool has_timers() { return scheduler.clock().has_pending_timeout(); }
};

BOOST_FIXTURE_TEST_SUITE(documents, documents_fixture)

BOOST_AUTO_TEST_CASE(a_document_is_created_read_updated_and_deleted) {
  const http_response created = call("PUT", "/t/_doc/a%2Fb?routing=r", R"({"n":1.50,"o":{"x":1}})");
  BOOST_TEST(created.status == 201);
  BOOST_TEST(contains(created.headers, "Location: /t/_doc/a%2Fb?routing=r\r\n"));
  BOOST_TEST(created.body ==
             R"({"_index":"t","_id":"a/b","_version":1,"result":"created","_shards":)"
             R"({"total":2,"successful":1,"failed":0},"_seq_no":0,"_primary_term":1})");
  BOOST_TEST(call("POST", "/t/_update/a%2Fb?routing=r&_source=o&filter_path=result,get._source",
                  R"({"doc":{"o":{"y":2}}})")
                 .body == R"({"result":"updated","get":{"_source":{"o":{"x":1,"y":2}}}})");
  BOOST_TEST(get("/t/_doc/a%2Fb?routing=r") ==
             R"({"_index":"t","_id":"a/b","_version":2,"_seq_no":1,"_primary_term":1,)"
             R"("_routing":"r","found":true,"_source":{"n":1.50,"o":{"x":1,"y":2}}})");
  BOOST_TEST(get("/t/_source/a%2Fb?_source_excludes=o") == R"({"n":1.50})");
  BOOST_TEST(call("GET", "/t/_doc/a%2Fb?version=1").status == 409);
  BOOST_TEST(call("DELETE", "/t/_doc/a%2Fb").status == 200);
  BOOST_TEST(call("HEAD", "/t/_doc/a%2Fb").status == 404);
  BOOST_TEST(call("DELETE", "/missing/_doc/1").status == 404);
  BOOST_TEST(call("HEAD", "/missing").status == 404);
}

BOOST_AUTO_TEST_CASE(options_that_cannot_be_met_are_refused_by_name) {
  const std::vector<std::array<std::string, 3>> cases{
      {"/t/_doc/1?version=1", "{}", "internal versioning"},
      {"/t/_doc/1?if_seq_no=1", "{}", "primary term is [0]"},
      {"/t/_doc/1?refresh=soon", "{}", "[soon]"},
      {"/t/_doc/1?pipeline=p", "{}", "pipeline with id [p]"},
      {"/t/_doc/" + std::string(513, 'x'), "{}", "is too long"},
      {"/t/_update/1", R"({"script":"ctx"})", "[script] is not supported"},
      {"/t/_update/1", R"({"dog":{}})", "unknown field [dog]"},
      {"/t/_bulk", "{\"index\":{}}\n{}\n{\"index\":{\"idd\":1}}\n{}\n", "line [3]"},
      {"/t/_bulk", "{\"index\":{}}\n", "not followed by its document"},
      {"/_bulk", "{\"index\":{}}\n{}\n", "index is missing"}};
  for (const auto& [target, body, complaint] : cases) {
    const http_response answer = call("POST", target, body);
    BOOST_TEST((answer.status == 400 && contains(answer.body, complaint)), answer.body);
  }
  BOOST_TEST(call("HEAD", "/t").status == 404);
}

BOOST_AUTO_TEST_CASE(a_bulk_answers_in_order_and_its_items_fail_alone) {
  call("PUT", "/t", R"({"settings":{"number_of_shards":3},"aliases":{"alias":{}}})");
  call("PUT", "/blocked", R"({"settings":{"blocks.write":true}})");
  call("PUT", "/routed", R"({"mappings":{"_routing":{"required":true}}})");
  BOOST_TEST(bulk_statuses("/t/_bulk", R"({"create":{"_id":1,"_type":"old"}}
{"n":1}
{"update":{"_index":"alias","_id":1}}
{"doc":{"n":2}}
{"create":{"_id":1}}
{}

{"index":{"_id":2}}
{"n":"words"}
{"update":{"_id":1}}
{"doc":
{"index":{"_index":"blocked"}}
{}
{"index":{"_index":"routed"}}
{}
{"index":{"_index":"BAD"}}
{}
{"index":{"require_alias":true}}
{}
{"delete":{"_id":3}}
{"index":{"_index":"new"}}
{})") == "201 200 409 400 400 403 400 400 404 404 201");
  BOOST_TEST(call("POST", "/blocked/_refresh").status == 200);
  BOOST_TEST(get("/t/_mget?filter_path=docs.found,docs._source,docs.error.type",
                 R"({"docs":[{"_id":1},{"_id":2},{"_index":"none","_id":1}]})") ==
             R"({"docs":[{"found":true,"_source":{"n":2}},{"found":false},)"
             R"({"error":{"type":"index_not_found_exception"}}]})");
}

BOOST_AUTO_TEST_CASE(a_large_bulk_generates_distinct_ids_and_maps_every_field) {
  call("PUT", "/t", R"({"settings":{"number_of_shards":2}})");
  std::string body;
  for (int i = 0; i < 1000; ++i)
    body += fmt::format("{{\"index\":{{}}}}\n{{\"f{}\":{}}}\n", i / 100, i);
  BOOST_TEST(contains(call("POST", "/t/_bulk?refresh", body).body, R"("errors":false)"));
  BOOST_TEST(stat("docs", "count") == 1000);
  BOOST_TEST(contains(get("/t/_count", R"({"query":{"exists":{"field":"f9"}}})"), ":100,"));
}

BOOST_AUTO_TEST_CASE(a_write_that_needs_more_copies_waits_for_them) {
  call("PUT", "/t");
  const auto write = [this] {
    return begin(make("PUT", "/t/_doc/1?wait_for_active_shards=all&timeout=5s", "{}"));
  };
  const auto timed_out = write();
  BOOST_TEST(!timed_out.ready());
  advance(5s);
  BOOST_TEST(timed_out.result().value().status == 503);
  const auto relieved = write();
  call("PUT", "/t/_settings", R"({"number_of_replicas":0})");
  BOOST_TEST(relieved.result().value().status == 201);
  advance(5s);
}

BOOST_AUTO_TEST_CASE(a_shard_refreshes_and_flushes_on_time_and_then_sets_no_timer) {
  call("PUT", "/t?timeout=1s");
  advance(3s);  // Past the deadlines of the creation.
  BOOST_TEST(!has_timers());
  const auto waiting = begin(make("PUT", "/t/_doc/1?refresh=wait_for", "{}"));
  advance(999ms);
  BOOST_TEST(!waiting.ready());
  advance(1ms);
  BOOST_TEST(waiting.ready());
  BOOST_TEST(stat("translog", "operations") == 1);
  advance(1min);
  BOOST_TEST(stat("translog", "operations") == 0);
  BOOST_TEST(!has_timers());
}

BOOST_AUTO_TEST_CASE(a_shard_that_nobody_searches_leaves_its_refresh_to_the_next_search) {
  call("PUT", "/t");
  advance(31s);
  call("PUT", "/t/_doc/1", "{}");
  advance(1s);
  BOOST_TEST(stat("refresh", "total") == 0);
  const auto waiting = begin(make("PUT", "/t/_doc/2?refresh=wait_for", "{}"));
  advance(1s);
  BOOST_TEST(waiting.ready());
  call("PUT", "/t/_doc/3", "{}");
  advance(1s);
  BOOST_TEST(stat("refresh", "total") == 1);
  BOOST_TEST(contains(get("/t/_count"), R"("count":3)"));
  call("PUT", "/t/_doc/4", "{}");
  advance(1s);
  BOOST_TEST(stat("docs", "count") == 4);
}

BOOST_AUTO_TEST_CASE(a_new_interval_applies_to_writes_that_already_wait) {
  call("PUT", "/t", R"({"settings":{"refresh_interval":-1}})");
  const auto waiting = begin(make("PUT", "/t/_doc/1?refresh=wait_for", "{}"));
  advance(10s);
  BOOST_TEST(!waiting.ready());
  call("PUT", "/t/_settings", R"({"refresh_interval":"2s"})");
  advance(2s);
  BOOST_TEST(waiting.ready());
}

BOOST_AUTO_TEST_CASE(async_durability_syncs_at_its_interval) {
  call("PUT", "/t", R"({"settings":{"translog.durability":"async"}})");
  const auto syncs = std::make_shared<int>(0);
  storage.ignore_syncs([syncs](const std::string& path) {
    *syncs += path.ends_with(".log") ? 1 : 0;
    return false;
  });
  BOOST_TEST(call("PUT", "/t/_doc/1", "{}").status == 201);
  BOOST_TEST(*syncs == 0);
  advance(5s);
  BOOST_TEST(*syncs == 1);
}

BOOST_AUTO_TEST_CASE(a_shard_whose_disk_fails_recovers_once_the_disk_does) {
  call("PUT", "/t/_doc/1", "{}");
  storage.cut_power_after(0);
  BOOST_TEST(call("PUT", "/t/_doc/2", "{}").status == 500);
  advance(1s);
  const http_response refused = call("GET", "/t/_doc/1");
  BOOST_TEST((refused.status == 503 && contains(refused.body, "the power is off")));
  storage.restart_process();
  advance(2s);
  BOOST_TEST(call("GET", "/t/_doc/1").status == 200);
  BOOST_TEST(call("PUT", "/t/_doc/2", "{}").status == 201);
}

BOOST_AUTO_TEST_CASE(closing_keeps_an_indexs_documents_and_deleting_removes_its_folder) {
  call("PUT", "/t/_doc/1", R"({"n":1})");
  call("POST", "/t/_close");
  BOOST_TEST(call("PUT", "/t/_doc/2", "{}").status == 400);
  call("POST", "/t/_open");
  BOOST_TEST(get("/t/_source/1?realtime=false") == R"({"n":1})");

  jobs.hold(job_kind::write);
  const auto overtaken = begin(make("PUT", "/t/_doc/2", R"({"m":1})"));
  const auto deletion = begin(make("DELETE", "/t"));
  jobs.release(job_kind::write);
  settle();
  BOOST_TEST(overtaken.result().value().status == 503);
  BOOST_TEST(deletion.result().value().status == 200);
  BOOST_TEST(storage.list("/data/indices").empty());
}

BOOST_AUTO_TEST_CASE(stats_follow_merges_and_keep_to_the_metrics_asked_for) {
  for (const char* id : {"1", "2", "1"})
    call("PUT", fmt::format("/t/_doc/{}?refresh", id), "{}");
  BOOST_TEST(stat("segments", "count") == 2);
  BOOST_TEST(call("POST", "/t/_forcemerge?max_num_segments=1").body ==
             R"({"_shards":{"total":2,"successful":1,"failed":0}})");
  BOOST_TEST(stat("segments", "count") == 1);
  BOOST_TEST(stat("indexing", "index_total") == 3);
  BOOST_TEST(get("/_stats/docs?level=cluster&filter_path=_all.primaries,indices") ==
             R"({"_all":{"primaries":{"docs":{"count":2,"deleted":0}}}})");
  BOOST_TEST(contains(get("/_stats/dogs"), "did you mean [docs]?"));
}

BOOST_AUTO_TEST_CASE(date_math_names_an_index_wherever_a_name_is_taken) {
  // It is 22:13 on 14 November 2023, UTC.
  const std::string today = "/%3Cl-%7Bnow%2Fd%7D%3E";
  BOOST_TEST(contains(call("PUT", today, R"({"aliases":{"<m-{now{yyyy.MM}}>":{}}})").body,
                      R"("index":"l-2023.11.14")"));
  BOOST_TEST(contains(get("/m-2023.11/_settings"), R"("provided_name":"<l-{now/d}>")"));
  BOOST_TEST(call("PUT", today + "/_doc/1?refresh", "{}").status == 201);
  BOOST_TEST(bulk_statuses("/_bulk", R"({"create":{"_index":"<l-{now/d}>","_id":1}}
{}
{"index":{"_index":"<l-{now/d{yyyy.MM.dd|Asia/Tokyo}}>"}}
{}
{"index":{"_index":"<\\{l\\}{now-1M/M}>"}}
{}
{"index":{"_index":"<l-{now>"}}
{})") == "409 201 201 400");
  BOOST_TEST(call("HEAD", "/l-2023.11.15,%7Bl%7D2023.10.01").status == 200);
  BOOST_TEST(contains(get("/_mget", R"({"docs":[{"_index":"<l-{now}>","_id":1}]})"), "true"));
  BOOST_TEST(contains(get("/_msearch", "{\"index\":\"<l-{now}>\"}\n{}\n"), R"("_id":"1")"));
  BOOST_TEST(get("/l-*,-" + today.substr(1) + "/_alias") == R"({"l-2023.11.15":{"aliases":{}}})");
  call("POST", "/_aliases", R"({"actions":[{"add":{"index":"<l-{now+1d}>","alias":"<{now}>"}}]})");
  BOOST_TEST(call("HEAD", "/l-2023.11.15/_alias/2023.11.14").status == 200);
  for (const char* name : {"%7Bnow", "%7D", "%7Bnow%7B%7D%7D", "%7Bnow%7Byyyy%7Dx%7D"})
    BOOST_TEST(contains(get(fmt::format("/%3C{}%3E", name)), "invalid dynamic name expression"));
}

BOOST_AUTO_TEST_CASE(a_read_limited_to_other_nodes_is_refused) {
  call("PUT", "/t/_doc/1", "{}");
  for (const char* path : {"_doc/1", "_search", "_count"}) {
    const auto status = [&](std::string_view preference) {
      return call("GET", fmt::format("/t/{}?preference={}", path, preference)).status;
    };
    BOOST_TEST(status("_only_nodes:other,tr*") == 200);
    BOOST_TEST(status("_prefer_nodes:other") == 200);
    BOOST_TEST(status("_only_nodes:other") == 400);
    BOOST_TEST(status("_shards:0%7C_only_nodes:other") == 400);
  }
}

BOOST_AUTO_TEST_CASE(a_text_that_character_filters_would_blow_up_is_refused_at_its_write) {
  call("PUT", "/t", R"({"settings":{"analysis":{
    "char_filter":{"c":{"type":"mapping","mappings":["a => aaaaaaaa"]}},
    "analyzer":{"default":{"tokenizer":"standard","char_filter":["c","c","c"]}}}}})");
  BOOST_TEST(call("PUT", "/t/_doc/1?refresh", R"({"f":"a b"})").status == 201);
  const http_response refused = call("PUT", "/t/_doc/2?refresh", R"({"f":"aaaa b"})");
  BOOST_TEST(refused.status == 400);
  BOOST_TEST(contains(refused.body, "expand a text of [6] bytes past the limit of [1120]"));
  BOOST_TEST(call("GET", "/t/_search", R"({"query":{"match":{"f":"aaaa"}}})").status == 400);
  BOOST_TEST(contains(get("/t/_count", R"({"query":{"match":{"f":"b"}}})"), R"("count":1,)"));
}

BOOST_AUTO_TEST_CASE(half_a_surrogate_pair_is_indexed_as_the_replacement_character) {
  const std::string source = R"({"f":"\ud83d \\ud83d \ud83d\ud83d\ude00\ude00"})";
  BOOST_TEST(call("PUT", "/t/_doc/1?refresh", source).status == 201);
  BOOST_TEST(get("/t/_source/1") == source);
  BOOST_TEST(
      contains(get("/t/_count",
                   R"({"query":{"term":{"f.keyword":"\ufffd \\ud83d \ufffd\ud83d\ude00\ufffd"}}})"),
               R"("count":1,)"));
  BOOST_TEST(call("PUT", "/t/_doc/2", R"({"f":"\ud83d \u12"})").status == 400);
}

BOOST_AUTO_TEST_CASE(a_mistake_is_named_in_the_words_that_clients_look_for) {
  call("PUT", "/t/_doc/1", "{}");
  const std::vector<std::array<std::string, 4>> cases{
      {"POST", "/t/_update/1", R"({"dac":{}})", "unknown field [dac] did you mean [doc]?"},
      {"POST", "/t/_search", R"({"query":{"boool":{}}})", "[boool] did you mean [bool]?"},
      {"POST", "/t/_search", R"({"query":{"exists":{"field":"_source"}}})", "not searchable"},
      {"POST", "/t/_search", R"({"query":{"range":{"d":{"time_zone":"Asia//Tokyo"}}}})",
       "Unknown time-zone ID"},
      {"PUT", "/t/_mapping", R"({"_doc":{}})", "Types cannot be provided in put mapping requests"},
      {"PUT", "/u", R"({"mappings":{"_doc":{}}})", "The mapping definition cannot be nested"},
      {"PUT", "/u", R"({"settings":{"soft_deletes.enabled":false}})", "soft_deletes.enabled"},
      {"PUT", "/_cluster/settings", R"({"persistent":{"search.allow_expensive_queries":"no"}})",
       "search.allow_expensive_queries"}};
  for (const auto& [method, target, body, words] : cases) {
    const http_response answer = call(method, target, body);
    BOOST_TEST(answer.status == 400);
    BOOST_TEST(contains(answer.body, words), answer.body);
  }
}

BOOST_AUTO_TEST_CASE(a_write_that_the_log_lost_is_never_read_and_health_is_red_until_recovery) {
  call("PUT", "/t/_doc/1", "{}");
  storage.fail_after(0);
  BOOST_TEST(call("PUT", "/t/_doc/2", "{}").status >= 500);
  BOOST_TEST(call("GET", "/t/_doc/2").status == 503);
  BOOST_TEST(contains(get("/_cluster/health"), R"("status":"red")"));
  advance(1s);
  BOOST_TEST(contains(get("/_cluster/health"), R"("status":"yellow")"));
  BOOST_TEST(call("GET", "/t/_doc/1").status == 200);
  BOOST_TEST(call("GET", "/t/_doc/2").status == 404);
}

BOOST_AUTO_TEST_CASE(small_updates_of_a_large_document_fill_one_buffer_at_a_time) {
  constexpr std::size_t megabyte = 1 << 20;
  call("PUT", "/t", R"({"mappings":{"dynamic":false}})");
  call("PUT", "/t/_doc/1", fmt::format(R"({{"text":"{}"}})", std::string(megabyte, 'a')));
  std::string updates;
  for (int i = 0; i < 40; ++i)
    updates += fmt::format("{{\"update\":{{\"_id\":1}}}}\n{{\"doc\":{{\"n\":{}}}}}\n", i);
  BOOST_TEST(contains(call("POST", "/t/_bulk", updates).body, R"("errors":false)"));
  // The first 32 have become a segment.
  BOOST_TEST(stat("segments", "index_writer_memory_in_bytes") >> 20 == 8);
  BOOST_TEST(get("/t/_source/1?_source=n") == R"({"n":39})");
}

BOOST_AUTO_TEST_CASE(an_mget_of_too_many_documents_is_refused) {
  const std::string body =
      fmt::format(R"({{"ids":[{}]}})", fmt::join(std::vector(100'001, 1), ","));
  BOOST_TEST(contains(get("/t/_mget", body), "an mget takes at most [100000] documents"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
