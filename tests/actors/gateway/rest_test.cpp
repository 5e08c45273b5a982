#include <zlib.h>

#include <boost/test/unit_test.hpp>

#include "actors/gateway/content.hpp"
#include "actors/gateway/filter_path.hpp"
#include "actors/gateway/layout.hpp"
#include "tests/actors/gateway/node_fixture.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

std::string deflated(std::string_view text) {
  uLongf size = compressBound(text.size());
  std::string packed(size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &size,
           reinterpret_cast<const Bytef*>(text.data()), text.size());
  return packed.substr(0, size);
}

BOOST_AUTO_TEST_SUITE(formats)

BOOST_AUTO_TEST_CASE(filter_path_includes_and_excludes_by_pattern) {
  constexpr std::string_view json = R"({"a":1,"b":[{"c":1.50,"d":{"c":2}},{"e":3}],"f.g":{"h":4}})";
  BOOST_TEST(apply_filter_path(json, "a,b.c") == R"({"a":1,"b":[{"c":1.50}]})");
  BOOST_TEST(apply_filter_path(json, "**.c") == R"({"b":[{"c":1.50,"d":{"c":2}}]})");
  BOOST_TEST(apply_filter_path(json, "b,-b.d,-**.e") == R"({"b":[{"c":1.50}]})");
  BOOST_TEST(apply_filter_path(json, "-b,-f*") == R"({"a":1})");
  for (const std::string_view path : {"*.h", "f.g.h", "f\\.g", "f.**"})
    BOOST_TEST(apply_filter_path(json, path) == R"({"f.g":{"h":4}})");
  BOOST_TEST(apply_filter_path(json, "**.**.**.d.**.**.c") == R"({"b":[{"d":{"c":2}}]})");
  BOOST_TEST(apply_filter_path(json, "nothing") == "{}");
}

BOOST_AUTO_TEST_CASE(pretty_and_yaml_keep_every_token) {
  constexpr std::string_view json = R"({"a": [1.50,{}],"b\"":"x: {"})";
  BOOST_TEST(pretty_json(json) ==
             "{\n  \"a\" : [\n    1.50,\n    { }\n  ],\n  \"b\\\"\" : \"x: {\"\n}\n");
  BOOST_TEST(json_as_yaml(json) == "---\n\"a\":\n  - 1.50\n  - {}\n\"b\\\"\": \"x: {\"\n");
}

BOOST_AUTO_TEST_CASE(inflating_stops_at_the_limit_at_the_budget_and_at_damage) {
  const std::string text(1 << 20, 'x');
  const std::string packed = deflated(text);
  const auto status = [](std::string_view bytes, std::size_t limit, std::size_t budget_bytes) {
    body_budget budget{budget_bytes};
    body_budget::share memory{budget};
    const auto result = attempt([&] { return inflate_body(bytes, "deflate", limit, memory); });
    return result.ok() ? 200 : result.failure().status();
  };
  body_budget::share unlimited;
  BOOST_TEST((inflate_body(packed + packed, "deflate", 2 * text.size(), unlimited) == text + text));
  BOOST_TEST(status(packed, text.size(), 1 << 30) == 200);
  BOOST_TEST(status(packed, text.size() - 1, 1 << 30) == 413);
  BOOST_TEST(status(packed, text.size(), text.size() / 2) == 429);
  BOOST_TEST(status(packed.substr(0, packed.size() / 2), text.size(), 1 << 30) == 400);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(rest, node_fixture)

BOOST_AUTO_TEST_CASE(the_root_tells_clients_what_they_check) {
  const http_response root = call("GET", "/?filter_path=version.number,tagline");
  BOOST_TEST(root.body == R"({"version":{"number":"8.19.0"},"tagline":"You Know, for Search"})");
  BOOST_TEST(contains(root.headers, "X-Elastic-Product: Elasticsearch\r\n"));
}

BOOST_AUTO_TEST_CASE(a_wrong_method_gets_405_and_an_unknown_path_400) {
  const http_response wrong = call("GET", "/a/_open");
  BOOST_TEST(wrong.status == 405);
  BOOST_TEST(contains(wrong.headers, "Allow: POST\r\n"));
  BOOST_TEST(call("DELETE", "/_settings").status == 405);
  BOOST_TEST(call("GET", "/a/_nothing").body ==
             R"({"error":"no handler found for uri [/a/_nothing] and method [GET]","status":400})");
}

BOOST_AUTO_TEST_CASE(a_bad_request_is_refused_before_anything_is_done) {
  BOOST_TEST(contains(call("PUT", "/a?colour=red").body,
                      "request [/a] contains unrecognized parameter: [colour]"));
  for (const std::string target :
       {"/a?pretty=maybe", "/a?timeout=soon", "/a?wait_for_active_shards=x", "/a%zz", "/a%ff"})
    BOOST_TEST(call("PUT", target).status == 400, target);
  http_request form = make("PUT", "/a", "{}");
  form.content_type = "application/x-www-form-urlencoded";
  const http_response refused = call(std::move(form));
  BOOST_TEST(refused.status == 406);
  BOOST_TEST(call("GET", "/_all").body == "{}");
}

BOOST_AUTO_TEST_CASE(path_segments_are_decoded_one_by_one) {
  BOOST_TEST(contains(call("PUT", "/%C3%A9+1/").body, R"("index":"é+1")"));
  BOOST_TEST(contains(call("PUT", "/a%2F_mapping").body, "invalid_index_name_exception"));
}

BOOST_AUTO_TEST_CASE(an_error_has_a_root_cause_and_is_not_filtered) {
  const http_response missing = call("GET", "/a?filter_path=x");
  BOOST_TEST(missing.status == 404);
  BOOST_TEST(missing.body.starts_with(
      R"({"error":{"root_cause":[{"type":"index_not_found_exception","reason":"no such index [a]")"));
}

BOOST_AUTO_TEST_CASE(a_body_may_come_packed_under_a_vendor_type_or_in_the_url) {
  http_request packed = make("PUT", "/a", deflated(R"({"settings":{"number_of_shards":2}})"));
  packed.content_type = "application/vnd.elasticsearch+json; compatible-with=9";
  packed.content_encoding = "deflate";
  packed.opaque_id = "mine";
  const http_response created = call(std::move(packed));
  BOOST_TEST(contains(created.headers, "X-Opaque-Id: mine\r\n"));
  call("PUT",
       R"(/a/_settings?source={"number_of_replicas":3}&source_content_type=application/json)");
  BOOST_TEST(call("GET", "/a/_settings/index.number_of_*").body ==
             R"({"a":{"settings":{"index":{"number_of_replicas":"3","number_of_shards":"2"}}}})");
}

BOOST_AUTO_TEST_CASE(what_an_index_shows_creates_the_same_index) {
  call("PUT", "/a", R"({"settings":{"number_of_shards":2},"aliases":{"b":{"routing":"1"}},
                        "mappings":{"properties":{"x":{"type":"keyword"}}}})");
  const std::string shown = call("GET", "/a?filter_path=-**.uuid").body;
  const json_document whole{call("GET", "/a").body};
  BOOST_TEST(call("DELETE", "/a", R"({"query":{}})").status == 400);
  BOOST_TEST(call("DELETE", "/a").status == 200);
  BOOST_TEST(call("PUT", "/a", std::string{whole.root().find("a")->raw()}).status == 200);
  BOOST_TEST(call("GET", "/a?filter_path=-**.uuid").body == shown);
}

BOOST_AUTO_TEST_CASE(aliases_that_are_missing_are_named_beside_those_found) {
  call("PUT", "/a");
  call("PUT", "/a/_alias/x", R"({"is_write_index":true})");
  BOOST_TEST(call("GET", "/_alias/x,y").body ==
             R"({"error":"alias [y] missing","status":404,)"
             R"("a":{"aliases":{"x":{"is_write_index":true}}}})");
  BOOST_TEST(call("DELETE", "/a/_alias/*").status == 200);
  BOOST_TEST(call("HEAD", "/_alias/x*").status == 404);
}

BOOST_AUTO_TEST_CASE(health_is_yellow_while_replicas_are_unassigned_and_waits_for_better) {
  call("PUT", "/a");
  BOOST_TEST(call("GET", "/_cluster/health?filter_path=status,unassigned_shards").body ==
             R"({"status":"yellow","unassigned_shards":1})");
  const auto green = begin(make("GET", "/_cluster/health?wait_for_status=green"));
  const auto absent = begin(make("GET", "/_cluster/health/b?timeout=5s"));
  BOOST_TEST(!green.ready());
  call("PUT", "/a/_settings", R"({"number_of_replicas":0})");
  BOOST_TEST(green.result().value().status == 200);
  advance(5s);
  BOOST_TEST(absent.result().value().status == 408);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
