#include "tests/actors/search/fixtures.hpp"

namespace troupe {
namespace {

struct searching {
  void create(const std::string& name, std::string_view type, std::vector<std::string> documents) {
    world.create_index({name,
                        fmt::format(R"({{"properties":{{"v":{},"w":{{"type":"long"}}}}}})", type),
                        std::move(documents), 2});
    indices.push_back(name);
  }

  std::shared_ptr<const running_search> search(std::string_view body) {
    return world.search(world.plan(indices, body));
  }

  std::string sorted(std::string_view sort, std::string_view more = "") {
    return each(search(fmt::format(R"({{"sort":{}{}}})", sort, more)), "sort");
  }

  /// Pages through all hits by `search_after`, one at a time.
  std::string paged(std::string_view sort) {
    std::string all;
    for (std::string last = sorted(sort, R"(,"size":1)"); !last.empty() && all.size() < 10'000;
         last = sorted(sort, fmt::format(R"(,"size":1,"search_after":{})", last)))
      all += (all.empty() ? "" : " ") + last;
    return all;
  }

  bool refuses(std::string_view body, std::string_view reason) {
    const auto refused = search(body);
    return status_of(refused->answers.at(0)) == 400 && mentions(refused->reply(), reason);
  }

  simulation world;
  std::vector<std::string> indices;
};

BOOST_FIXTURE_TEST_SUITE(answers, searching)

BOOST_AUTO_TEST_CASE(missing_values_and_modes_place_documents) {
  create("a", R"({"type":"integer"})", {R"({"v":[1,9]})", "{}", R"({"v":5})"});
  BOOST_TEST(sorted(R"("v")") == "[1] [5] [2147483647]");
  BOOST_TEST(sorted(R"({"v":"desc"})") == "[9] [5] [-2147483648]");
  BOOST_TEST(sorted(R"({"v":{"mode":"max","missing":"_first"}})") == "[-2147483648] [5] [9]");
  BOOST_TEST(sorted(R"({"v":{"missing":3}})") == "[1] [3] [5]");
  BOOST_TEST(sorted(R"({"v":{"numeric_type":"double"}})") == R"([1.0] [5.0] ["Infinity"])");
}

BOOST_AUTO_TEST_CASE(terms_sort_by_their_bytes_with_null_for_none) {
  create("a", R"({"type":"keyword"})", {R"({"v":"é"})", "{}", R"({"v":"z"})", R"({"v":""})"});
  BOOST_TEST(paged(R"("v")") == R"([""] ["z"] ["é"] [null])");
  BOOST_TEST(paged(R"({"v":"desc"})") == R"(["é"] ["z"] [""] [null])");
  BOOST_TEST(paged(R"({"v":{"order":"desc","missing":"_first"}})") == R"([null] ["é"] ["z"] [""])");
}

BOOST_AUTO_TEST_CASE(dates_page_in_the_format_asked_for) {
  create("a", R"({"type":"date"})", {R"({"v":"2024-03-01"})", R"({"v":"2023-01-31"})"});
  BOOST_TEST(paged(R"({"v":{"format":"dd/MM/yyyy"}})") == R"(["31/01/2023"] ["01/03/2024"])");
  BOOST_TEST(paged(R"("v")") == "[1675123200000] [1709251200000]");
}

BOOST_AUTO_TEST_CASE(integers_and_reals_of_different_indices_sort_and_page_together) {
  create("a", R"({"type":"long"})",
         {R"({"v":1,"w":7})", R"({"v":9007199254740993,"w":7})", R"({"v":2,"w":0})"});
  create("b", R"({"type":"double"})",
         {R"({"v":1.5,"w":3})", R"({"v":9007199254740992,"w":8})", R"({"v":2,"w":1})"});
  BOOST_TEST(sorted(R"(["v","w"])") ==
             "[1,7] [1.5,3] [2,0] [2.0,1] [9.007199254740992E15,8] [9007199254740993,7]");
  BOOST_TEST(paged(R"(["v","w"])") == sorted(R"(["v","w"])"));
  BOOST_TEST(sorted(R"([{"v":"desc"},"w"])", R"(,"search_after":[1.5,9])") == "[1,7]");
}

BOOST_AUTO_TEST_CASE(an_index_without_the_field_needs_an_unmapped_type) {
  create("a", R"({"type":"keyword"})", {R"({"v":"x"})"});
  world.create_index({"b", "{}", {"{}"}});
  indices.emplace_back("b");
  BOOST_TEST(refuses(R"({"sort":"v"})", "No mapping found for [v] in order to sort on"));
  BOOST_TEST(paged(R"({"v":{"unmapped_type":"keyword"}})") == R"(["x"] [null])");
  BOOST_TEST(refuses(R"({"sort":{"v":{"unmapped_type":"long"}}})", "incompatible sort types"));
  BOOST_TEST(paged(R"({"_index":"desc"})") == R"(["b"] ["a"])");
  BOOST_TEST(world.pinned_views() == 0);
}

BOOST_AUTO_TEST_CASE(a_search_that_does_not_fit_the_index_is_refused) {
  create("a", R"({"type":"text"})", {R"({"v":"x","w":1})"});
  BOOST_TEST(refuses(R"({"from":9991})", "Result window is too large"));
  BOOST_TEST(refuses(R"({"from":2147483647,"size":2147483647})", "but was [4294967294]"));
  BOOST_TEST(refuses(R"({"sort":"v"})", "Text fields"));
  BOOST_TEST(refuses(R"({"search_after":[1]})", "Sort must contain at least one field"));
  BOOST_TEST(refuses(R"({"sort":"w","search_after":[1,2]})", "has 2 value(s) but sort has 1"));
  BOOST_TEST(refuses(R"({"sort":"w","search_after":["x"]})", "Failed to parse search_after"));
  BOOST_TEST(refuses(R"({"collapse":{"field":"v"}})", "only keywords and numbers"));
}

BOOST_AUTO_TEST_CASE(groups_span_shards_and_documents_without_a_value_form_one) {
  create("a", R"({"type":"keyword"})",
         {R"({"v":"x","w":0})", R"({"v":"x","w":1})", R"({"w":2})", R"({"w":3})",
          R"({"v":"","w":4})", R"({"v":"x","w":5})"});
  const auto found = search(R"({"sort":"w","collapse":{"field":"v","inner_hits":[
      {"name":"last","size":2,"sort":{"w":"desc"}},{"name":"second","from":1,"size":1,"sort":"w"}]}})");
  BOOST_TEST(each(found, "_id") == "0 2 4");
  BOOST_TEST(each(found, "fields") == R"({"v":["x"]} - {"v":[""]})");
  std::string inner;
  for (const hit_list& list : found->result().found.inner_hits)
    inner += fmt::format("{} of {};", each(list, "_id"), list.total->value);
  BOOST_TEST(inner == "5 1 of 3;1 of 3;3 2 of 2;3 of 2;4 of 1; of 1;");
  const json_document reply{found->reply()};
  BOOST_TEST(reply.root().find("hits")->find("hits")->begin()->find("inner_hits")->size() == 2);
  BOOST_TEST(sorted(R"("v")", R"(,"collapse":{"field":"v"},"search_after":[""])") ==
             R"(["x"] [null])");
}

BOOST_AUTO_TEST_CASE(groups_of_real_numbers_find_their_inner_hits) {
  create("a", R"({"type":"float"})", {R"({"v":1.1})", R"({"v":1.1})", R"({"v":2})"});
  const auto found = search(R"({"sort":"v","collapse":{"field":"v","inner_hits":{"name":"a"}}})");
  BOOST_TEST(each(found, "fields") == R"({"v":[1.100000023841858]} {"v":[2.0]})");
  BOOST_TEST(each(found->result().found.inner_hits.at(0), "_id") == "0 1");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
