#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <set>
#include <vector>

#include "tests/actors/search/cluster/fixtures.hpp"

namespace troupe {
namespace {

using id_list = std::vector<std::string>;

id_list ids_of(const rest_answer& page) {
  BOOST_REQUIRE_MESSAGE(page.ok(), page.body);
  id_list ids;
  const boost::json::value hits = page.at("/hits/hits");
  for (const boost::json::value& hit : hits.as_array())
    ids.emplace_back(hit.at("_id").as_string().c_str());
  return ids;
}

void append(id_list& all, const id_list& more) {
  all.insert(all.end(), more.begin(), more.end());
}

std::size_t distinct(const id_list& ids) {
  return std::set<std::string>(ids.begin(), ids.end()).size();
}

/// Thirty documents in `w`. Each request goes to the next node.
struct paging_cluster : four_nodes {
  paging_cluster() { plant(cluster, "w", 3, 1); }

  rest_answer call(std::string method, std::string target, std::string body = "") {
    return cluster[turn++ % cluster.size()].call(std::move(method), std::move(target),
                                                 std::move(body));
  }
  rest_answer post(std::string target, std::string body = "") {
    return call("POST", std::move(target), std::move(body));
  }

  /// These ids are in quotes.
  std::string open_point(std::string_view indices = "w", std::string body = "") {
    return text_at(post(fmt::format("/{}/_pit?keep_alive=1m", indices), std::move(body)), "/id");
  }
  rest_answer search_point(const std::string& id, std::string_view members = R"("size":0)") {
    return post("/_search", fmt::format(R"({{"pit":{{"id":{}}},{}}})", id, members));
  }
  rest_answer next_page(const rest_answer& first) {
    return post("/_search/scroll?scroll=1m",
                fmt::format(R"({{"scroll_id":{}}})", text_at(first, "/_scroll_id")));
  }

  /// Always by the first page's id.
  id_list scroll_from(const rest_answer& first) {
    id_list all;
    for (rest_answer page = first; !ids_of(page).empty(); page = next_page(first)) {
      BOOST_TEST(text_at(page, "/hits/total") == text_at(first, "/hits/total"));
      append(all, ids_of(page));
      BOOST_REQUIRE(all.size() <= 100);
    }
    return all;
  }

  id_list page_through(const std::string& id, std::string_view members) {
    id_list all;
    for (std::string after; all.size() <= 100;) {
      const rest_answer page = search_point(id, fmt::format("{}{}", members, after));
      const id_list ids = ids_of(page);
      if (ids.empty())
        break;
      append(all, ids);
      after = fmt::format(R"(,"search_after":{})",
                          text_at(page, fmt::format("/hits/hits/{}/sort", ids.size() - 1)));
    }
    return all;
  }

  void rewrite_index() {
    BOOST_REQUIRE(call("DELETE", "/w/_doc/29").ok());
    BOOST_REQUIRE(call("PUT", "/w/_doc/new?refresh", R"({"n":7,"text":"oak"})").ok());
    BOOST_REQUIRE(post("/w/_forcemerge?max_num_segments=1").ok());
  }

  void set(std::string_view key, std::string_view value) {
    BOOST_REQUIRE(call("PUT", "/_cluster/settings",
                       fmt::format(R"({{"persistent":{{"{}":{}}}}})", key, value))
                      .ok());
    cluster.run_for(100ms);
  }

  std::size_t turn = 0;
};

BOOST_FIXTURE_TEST_SUITE(paging, paging_cluster)

BOOST_AUTO_TEST_CASE(a_scroll_gives_the_hits_of_one_large_page_from_any_node) {
  for (const char* body :
       {"{}", R"({"sort":"_doc"})", R"({"query":{"match":{"text":"oak elm"}}})",
        R"({"sort":[{"kind":"desc"}],"post_filter":{"range":{"n":{"gt":3}}}})",
        R"({"sort":[{"none":{"unmapped_type":"keyword","missing":"_first"}},{"n":"desc"}]})"}) {
    for (const char* type : {"query_then_fetch", "dfs_query_then_fetch"}) {
      const std::string target = fmt::format("/w/_search?preference=_primary&search_type={}", type);
      const id_list expected = ids_of(post(target + "&size=30", body));
      BOOST_TEST(scroll_from(post(target + "&size=4&scroll=1m", body)) == expected, body);
    }
  }
}

BOOST_AUTO_TEST_CASE(later_writes_and_merges_change_no_scroll_or_point_in_time) {
  const id_list expected = ids_of(post("/w/_search?sort=n&size=30"));
  const rest_answer first = post("/w/_search?sort=n&size=7&scroll=1m");
  const std::string point = open_point();
  rewrite_index();
  BOOST_TEST(scroll_from(first) == expected);
  BOOST_TEST(page_through(point, R"("sort":"n","size":7)") == expected);
}

BOOST_AUTO_TEST_CASE(a_point_in_time_neither_skips_nor_repeats_a_tie) {
  const std::string point = open_point();
  for (const char* sort : {R"("kind")", R"("_score")", R"({"_shard_doc":"desc"})"}) {
    const id_list paged = page_through(point, fmt::format(R"("size":4,"sort":{})", sort));
    BOOST_TEST(paged.size() == 30, sort);
    BOOST_TEST(distinct(paged) == 30, sort);
  }
  BOOST_TEST(
      page_through(point, R"("size":1,"sort":"_score","collapse":{"field":"kind"})").size() == 4);
}

BOOST_AUTO_TEST_CASE(slices_part_the_documents) {
  const std::string point = open_point();
  for (const int count : {2, 3, 7}) {
    id_list by_id;
    id_list by_field;
    id_list of_point;
    for (int id = 0; id < count; ++id) {
      const std::string slice = fmt::format(R"("slice":{{"id":{},"max":{})", id, count);
      append(by_id, scroll_from(post("/w/_search?scroll=1m", "{" + slice + "}}")));
      append(by_field,
             scroll_from(post("/w/_search?scroll=1m", "{" + slice + R"(,"field":"n"}})")));
      append(of_point, ids_of(search_point(point, slice + R"(},"size":30)")));
    }
    for (const id_list& all : {by_id, by_field, of_point})
      BOOST_TEST((all.size() == 30 && distinct(all) == 30), count << " slices");
  }
}

BOOST_AUTO_TEST_CASE(use_renews_a_hold_and_silence_ends_it) {
  const std::string point = open_point();
  const rest_answer first = post("/w/_search?size=1&scroll=1m");
  for (int round = 0; round < 2; ++round) {
    cluster.run_for(40s);
    BOOST_TEST(search_point(point).ok());
    BOOST_TEST(next_page(first).ok());
  }
  cluster.run_for(62s);
  BOOST_TEST(search_point(point).status == 404);
  BOOST_TEST(next_page(first).at("/error/root_cause/0/type") == "search_context_missing_exception");
}

BOOST_AUTO_TEST_CASE(holds_end_when_asked_to_or_with_their_index) {
  const std::string closing = fmt::format(R"({{"id":{}}})", open_point());
  BOOST_TEST(call("DELETE", "/_pit", closing).body == R"({"succeeded":true,"num_freed":3})");
  BOOST_TEST(call("DELETE", "/_pit", closing).at("/num_freed") == 0);

  const rest_answer first = post("/w/_search?size=1&scroll=1m");
  const rest_answer last =
      post("/_search/scroll", fmt::format(R"({{"scroll_id":{}}})", text_at(first, "/_scroll_id")));
  BOOST_TEST((ids_of(last).size() == 1 && last.at("/_scroll_id").is_null()));
  BOOST_TEST(next_page(first).status == 404);

  const std::string point = open_point();
  BOOST_REQUIRE(call("DELETE", "/w").ok());
  cluster.run_for(1s);
  BOOST_TEST(search_point(point).status == 404);
  BOOST_TEST(call("GET", "/_search/point_in_time/_all").body == R"({"pits":[]})");
}

BOOST_AUTO_TEST_CASE(the_paths_of_opensearch_list_and_delete_points_in_time) {
  const rest_answer made = post("/w/_search/point_in_time?keep_alive=2m");
  const rest_answer listed = call("GET", "/_search/point_in_time/_all");
  BOOST_TEST(text_at(listed, "/pits") ==
             fmt::format(R"([{{"pit_id":{},"creation_time":{},"keep_alive":120000}}])",
                         text_at(made, "/pit_id"), text_at(made, "/creation_time")));
  BOOST_TEST(
      call("DELETE", "/_search/point_in_time/_all").body ==
      fmt::format(R"({{"pits":[{{"successful":true,"pit_id":{}}}]}})", text_at(made, "/pit_id")));
  BOOST_TEST(search_point(text_at(made, "/pit_id")).status == 404);
}

BOOST_AUTO_TEST_CASE(holds_are_bounded_and_a_search_that_fails_leaves_none) {
  set("search.max_open_scroll_context", "1");
  const std::string target = "/w/_search?scroll=1m&preference=_primary";
  BOOST_TEST(post(target, R"({"slice":{"id":0,"max":2}})").ok());
  BOOST_TEST(post(target).status == 429);
  BOOST_TEST(call("DELETE", "/_search/scroll/_all").at("/num_freed") == 3);
  plant(cluster, "other", 1, 0);
  BOOST_REQUIRE(call("PUT", "/other/_settings", R"({"max_result_window":1})").ok());
  BOOST_TEST(post("/w,other/_search?scroll=1m").status == 400);
  cluster.run_for(100ms);
  BOOST_TEST(call("DELETE", "/_search/scroll/_all").at("/num_freed") == 0);
}

BOOST_AUTO_TEST_CASE(a_scroll_outlives_the_node_that_began_it_but_not_one_that_holds_it) {
  const rest_answer first = front.call("POST", "/w/_search?scroll=1m&size=5&preference=_primary");
  front.kill();
  cluster.run_for(3s);
  const std::string next =
      fmt::format(R"({{"scroll":"1m","scroll_id":{}}})", text_at(first, "/_scroll_id"));
  BOOST_TEST(ids_of(cluster.any().call("POST", "/_search/scroll", next)).size() == 5);
  cluster.primary_of("w", 0).kill();
  cluster.run_for(3s);
  BOOST_TEST(!cluster.any().call("POST", "/_search/scroll", next).ok());
}

BOOST_AUTO_TEST_CASE(a_point_in_time_stays_where_it_was_opened_when_its_shards_move) {
  const std::string point = open_point();
  rewrite_index();
  const std::string only = cluster[0].id();
  BOOST_REQUIRE(call("PUT", "/w/_settings",
                     fmt::format(R"({{"number_of_replicas":0,
      "routing.allocation.require._id":"{}"}})",
                                 only))
                    .ok());
  cluster.run_for(20s);
  for (std::uint32_t shard = 0; shard < 3; ++shard)
    BOOST_REQUIRE((cluster.placement_of("w", shard).copies.size() == 1 &&
                   cluster.primary_of("w", shard).id() == only));
  BOOST_TEST(page_through(point, R"("sort":"n","size":7)").back() == "29");
}

BOOST_AUTO_TEST_CASE(a_point_in_time_keeps_its_aliases_filter_and_drops_filtered_shards) {
  plant(cluster, "late", 2, 0, 100, 110);
  BOOST_REQUIRE(call("PUT", "/w/_alias/low", R"({"filter":{"range":{"n":{"lt":5}}}})").ok());
  const std::string low = open_point("low");
  BOOST_REQUIRE(call("DELETE", "/w/_alias/low").ok());
  BOOST_TEST(search_point(low).at("/hits/total/value") == 5);
  const std::string late = open_point("w,late", R"({"index_filter":{"range":{"n":{"gt":99}}}})");
  BOOST_TEST(search_point(late).at("/_shards/total") == 2);
}

BOOST_AUTO_TEST_CASE(holds_reach_into_other_clusters) {
  simulated_cluster far{cluster, {.nodes = 2, .name = "far", .node_prefix = "f"}};
  plant(far, "w", 2, 0, 30, 40);
  set("cluster.remote.far.seeds", fmt::format(R"(["{}"])", far[0].remote_address()));
  cluster.run_for(1s);
  const id_list expected = ids_of(post("/w,far:w/_search?sort=n:desc&size=50"));
  BOOST_TEST(expected.size() == 40);
  BOOST_TEST(scroll_from(post("/w,far:w/_search?sort=n:desc&size=6&scroll=1m")) == expected);
  const std::string point = open_point("w,far:w");
  BOOST_TEST(page_through(point, R"("sort":{"n":"desc"},"size":6)") == expected);
  BOOST_TEST(far[0].call("DELETE", "/_search/point_in_time/_all").body == R"({"pits":[]})");
  BOOST_TEST(call("DELETE", "/_pit", fmt::format(R"({{"id":{}}})", point)).at("/num_freed") == 5);
}

BOOST_AUTO_TEST_CASE(a_damaged_id_is_refused_or_unknown) {
  const std::string point = open_point();
  for (std::size_t place = 1; place + 1 < point.size(); place += 5) {
    std::string damaged = point;
    damaged[place] = damaged[place] == 'z' ? 'A' : 'z';
    const rest_answer answer = search_point(damaged);
    BOOST_TEST(answer.status < 500, answer.body);
  }
  BOOST_TEST(post("/_search/scroll", fmt::format(R"({{"scroll_id":{}}})", point)).status == 400);
  BOOST_TEST(mentions(post("/w/_search", fmt::format(R"({{"pit":{{"id":{}}}}})", point)),
                      "[indices] cannot be used with point in time"));
  BOOST_TEST(mentions(post("/w/_pit?keep_alive=2d"), "is too large"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
