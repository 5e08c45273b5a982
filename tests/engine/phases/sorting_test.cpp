#include <fmt/format.h>

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <random>

#include "tests/engine/phases/json_index.hpp"

namespace troupe {
namespace {

constexpr std::string_view sortable_fields = R"({
  "n":{"type":"integer"},"f":{"type":"float"},"k":{"type":"keyword"},"u":{"type":"unsigned_long"},
  "s":{"type":"scaled_float","scaling_factor":4},"d":{"type":"date"},"ns":{"type":"date_nanos"},
  "at":{"type":"geo_point"},"flat":{"type":"flattened"},"text":{"type":"text"},
  "same":{"type":"constant_keyword","value":"c"},"span":{"type":"long_range"},
  "a":{"type":"nested","properties":{"v":{"type":"long"},
       "b":{"type":"nested","properties":{"v":{"type":"long"}}}}}})";

std::vector<std::string> sortable_sources() {
  std::mt19937_64 random{1};
  const auto some = [&random](std::string_view form, int below) {
    std::vector<std::string> values(std::array{0, 1, 1, 1, 3}[random() % 5]);
    for (std::string& value : values)
      value = fmt::format(fmt::runtime(form), static_cast<int>(random() % below) - 3);
    return fmt::format("[{}]", fmt::join(values, ","));
  };
  std::vector<std::string> sources;
  sources.reserve(1500);
  for (int id = 0; id < 1500; ++id)
    sources.push_back(
        fmt::format(R"({{"n":{},"k":{},"s":{},"flat":{{"p":{},"q":{}}},"a":{},"text":"{} x"}})",
                    some("{}", 9), some(R"("k{}")", 20), some("{}.25", 500), some("{}", 9),
                    some("{}", 50), some(R"({{"v":{}}})", 99), id % 3 == 0 ? "x y" : "y"));
  return sources;
}

/// Pages that prune must join up to the one page that holds every hit, and so prunes nothing.
void expect_pages_join_up(const json_index& index, const json_index& plain, std::string_view keys) {
  for (const std::string_view clause :
       {everything, std::string_view{R"({"match_phrase":{"text":"x y"}})"}}) {
    const std::string sort = fmt::format(R"([{},"_shard_doc"])", keys);
    const json_index::page whole = index.search(clause, sort, 2000);
    std::vector<int> joined;
    for (auto page = index.search(clause, sort, 70); !page.ids.empty() && joined.size() < 2000;
         page = index.search(clause, sort, 70, page.values.back())) {
      BOOST_TEST_REQUIRE(page.total == whole.total, sort);
      joined.insert(joined.end(), page.ids.begin(), page.ids.end());
    }
    BOOST_TEST_REQUIRE((joined == whole.ids && joined.size() == whole.total), sort);
    const std::string bare = fmt::format("[{}]", keys);
    BOOST_TEST_REQUIRE(
        (index.search(clause, bare, 9).values == plain.search(clause, bare, 9).values), bare);
  }
}

BOOST_AUTO_TEST_SUITE(sorting)

BOOST_AUTO_TEST_CASE(each_option_gives_its_values) {
  const json_index index{
      sortable_fields,
      {R"({"n":[3,8,-20,9],"f":[1.5,2.2],"u":[18446744073709551613,2],"s":[0.5,1.25],"at":[[0,0],[0,90]],
           "d":"2024-01-01","ns":"2024-01-01T00:00:00.123456789Z","flat":{"p":["y","x"],"o":"a","q":"z"},
           "a":[{"v":7,"b":[{"v":1},{"v":2}]},{"b":{"v":40}},{"v":5,"b":{"v":300}},{"v":1}]})",
       R"({"flat":{"o":"a"}})"}};
  for (
      const auto& [sort, expected] :
      {std::pair{R"({"n":{"mode":"sum"}})", "[0][2147483647]"},
       {R"({"n":{"mode":"median","missing":1.5}})", "[1][6]"},
       {R"({"n":{"mode":"median","numeric_type":"double"}})", R"([5.5]["Infinity"])"},
       {R"({"f":{"mode":"avg","order":"desc"}})", R"([1.85]["-Infinity"])"},
       {R"({"f":{"numeric_type":"long"}})", "[1][9223372036854775807]"},
       {R"({"u":{"mode":"sum","order":"desc"}})", "[18446744073709551615][0]"},
       {R"({"s":{"mode":"sum","missing":0.1}})", "[0.1][1.75]"},
       {R"({"d":{"numeric_type":"date_nanos","missing":1}})", "[1][1704067200000000000]"},
       {R"({"ns":{"numeric_type":"date","missing":1}})", "[1][1704067200123]"},
       {R"({"ns":{"format":"yyyy SSSSSS","missing":"1970 000001"}})",
        R"(["1970 000001"]["2024 123456"])"},
       {R"({"flat.p":"desc"})", R"(["y"][null])"},
       {R"(["same","_index",{"x":{"unmapped_type":"ip"}}])",
        R"(["c","index",null]["c","index",null])"},
       {R"("_shard_doc")", "[8589934600][8589934601]"},
       {R"({"_geo_distance":{"at":"0,0","order":"asc","unit":"km"}})", R"([0.0]["Infinity"])"},
       {R"({"a.v":{"mode":"sum","missing":0,"nested":{"path":"a","max_children":2}}})", "[0][12]"},
       {R"({"a.b.v":{"mode":"sum","missing":0,"nested":{"path":"a.b"}}})", "[0][343]"},
       {R"({"a.b.v":{"mode":"sum","missing":0,"nested":{"path":"a","filter":{"exists":{"field":"a.v"}},
             "nested":{"path":"a.b","filter":{"range":{"a.b.v":{"gt":1}}}}}}})",
        "[0][302]"}}) {
    const std::string found =
        fmt::format("{}", fmt::join(index.search(everything, sort, 2).values, ""));
    BOOST_TEST(found == expected, sort << " gave " << found);
  }
}

BOOST_AUTO_TEST_CASE(pages_join_up_under_any_sort) {
  const json_index index{sortable_fields, sortable_sources()};
  for (const std::string_view keys :
       {R"("n")", R"("_score")", R"({"n":{"mode":"sum","order":"desc"}})",
        R"({"s":{"mode":"avg"}})", R"({"s":{"numeric_type":"long","missing":"_first"}})",
        R"({"flat.q":"desc"},"k")",
        R"({"a.v":{"nested":{"path":"a","filter":{"range":{"a.v":{"gt":40}}}}}})"})
    expect_pages_join_up(index, index, keys);
}

BOOST_AUTO_TEST_CASE(a_page_among_ties_examines_few_documents) {
  std::vector<std::string> sources;
  sources.reserve(16'000);
  for (int id = 0; id < 16'000; ++id)
    sources.push_back(fmt::format(R"({{"n":{0},"k":"k{0}"}})", id % 3));
  const json_index index{sortable_fields, sources};
  for (const std::string_view key : {R"("n")", R"({"k":"desc"})", R"("f")"}) {
    const std::string sort = fmt::format(R"([{},"_shard_doc"])", key);
    const json_index::page whole = index.search(everything, sort, 16'000);
    for (const std::size_t last : {30, 3000, 7000, 14'000}) {
      const json_index::page next = index.search(everything, sort, 10, whole.values[last]);
      BOOST_TEST(next.values.back() == whole.values[last + 10]);
      BOOST_TEST(next.examined < 8000U, sort << " after " << last << ": " << next.examined);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_sorted_index_answers_as_a_plain_one_does) {
  const json_index plain{sortable_fields, sortable_sources()};
  const json_index sorted{
      sortable_fields, sortable_sources(),
      R"({"index.sort":{"field":["n","k"],"order":["desc","asc"],"mode":["min","max"],
                              "missing":["_last","_first"]}})"};
  const std::string first = R"({"n":{"order":"desc","mode":"min"}})";
  for (const std::string& keys :
       {first, first + R"(,{"k":{"mode":"max","missing":"_first"}})", first + R"(,"s")",
        std::string{R"({"n":"desc"})"}, std::string{R"({"a.v":{"nested":{"path":"a"}}})"}})
    expect_pages_join_up(sorted, plain, keys);
}

BOOST_AUTO_TEST_CASE(a_bad_sort_is_refused_with_the_reason) {
  const json_index index{sortable_fields, {"{}"}};
  for (const auto& [sort, reason] :
       {std::pair{R"({"k":{"mode":"sum"}})", "number based fields"},
        {R"("at")", "can't sort on geo_point"},
        {R"("span")", "range field"},
        {R"("a.v")", "mandatory to set the [nested] option"},
        {R"({"a.v":{"nested":{"path":"k"}}})", "failed to find nested object"},
        {R"({"a.v":{"nested":{"path":"a","nested":{"max_children":1}}}})",
         "only supported on top level"},
        {R"({"n":{"numeric_type":"date_nanos"}})", "needs a date"},
        {R"({"_geo_distance":{"at":"0,0","mode":"sum"}})", "[sum] isn't supported"},
        {R"({"_geo_distance":{"x":"0,0"}})", "failed to find mapper"},
        {R"({"_geo_distance":{"x":"0,0","ignore_unmapped":true}})", "accepted"},
        {R"({"_geo_distance":{"at":[]}})", "at least one point"},
        {R"({"_script":{}})", "runs no scripts"}})
    BOOST_TEST(index.refusal_of(everything, sort).find(reason) != std::string::npos, sort);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
