#include "engine/phases/page_writer.hpp"

#include <fmt/core.h>

#include <boost/test/unit_test.hpp>

#include "engine/base/error.hpp"
#include "engine/phases/hits_request.hpp"
#include "engine/phases/sort_column.hpp"
#include "engine/search/searcher.hpp"
#include "tests/engine/fetch/indexed_documents.hpp"

namespace troupe {
namespace {

constexpr std::string_view mappings = R"({"properties":{"title":{"type":"text"},
  "a":{"type":"nested","properties":{"n":{"type":"integer"},"s":{"type":"text","store":true},
    "m":{"properties":{"b":{"type":"nested","properties":{"t":{"type":"text"}}}}}}}}})";

/// The best hit of a search, or the reason for its refusal.
std::string first_hit(std::string_view clause, std::string_view options = R"({"_source":false})") {
  const indexed_documents index{
      mappings,
      {{R"({"title":"other"})"},
       {R"({"title":"fox","a":[{"n":1,"s":"red fox"},null,{"n":3,"m":[{"b":{"t":"dog"}},)"
        R"({"b":[{"t":"fox"}]}]}],"a.n":2})"}}};
  try {
    const json_document asked{clause};
    const json_document shown{options};
    query_extras extras;
    const query wanted = parse_query(asked.root(), *index.fields, index.context, &extras);
    const hits_request request = parse_inner_hits(shown.root()).hits;
    check_page(request, &extras, *index.fields, index.context);
    const searcher found{index.documents, wanted};
    const page_source source{.fields = *index.fields,
                             .documents = index.documents,
                             .context = index.context,
                             .wanted = &wanted,
                             .extras = &extras,
                             .ranked_by = found,
                             .node_id = "n",
                             .total_as_integer = true};
    const std::uint32_t first = 0;
    return page_writer{request, {}, source}.write(found.rank({}), {&first, 1}).json;
  } catch (const error& failure) {
    return failure.reason();
  }
}

std::string nested(std::string_view path, std::string_view inner_hits,
                   std::string_view clause = R"({"match_all":{}})") {
  return fmt::format(R"({{"nested":{{"path":"{}","inner_hits":{},"query":{}}}}})", path, inner_hits,
                     clause);
}

void expect_parts(const std::vector<std::pair<std::string, std::string_view>>& cases) {
  for (const auto& [hit, part] : cases)
    BOOST_TEST(hit.find(part) != std::string::npos, hit << " lacks " << part);
}

BOOST_AUTO_TEST_SUITE(pages)

BOOST_AUTO_TEST_CASE(inner_hits_have_their_own_page_order_and_parts) {
  const std::string fox = R"({"match":{"a.s":{"query":"fox","_name":"f"}}})";
  expect_parts({
      {first_hit(nested("a", R"({"size":0,"name":"x"})")),
       R"("inner_hits":{"x":{"hits":{"total":3,"max_score":null,"hits":[]}}})"},
      {first_hit(nested("a", R"({"from":1,"size":1,"sort":{"a.n":"desc"}})")),
       R"("hits":[{"_index":"i","_id":"1","_nested":{"field":"a","offset":2},"_score":null,)"
       R"("_source":{"n":2},"sort":[2]}])"},
      {first_hit(nested("a", R"({"_source":"a.m.b"})")),
       R"("_source":{"m":[{"b":{"t":"dog"}},{"b":[{"t":"fox"}]}]})"},
      {first_hit(nested("a", R"({"stored_fields":"*","highlight":{"fields":{"a.s":{}}}})", fox)),
       R"("fields":{"a.s":["red fox"]},"highlight":{"a.s":["red <em>fox</em>"]},)"
       R"("matched_queries":["f"]})"},
  });
}

BOOST_AUTO_TEST_CASE(a_deep_inner_hit_says_where_it_is_at_each_level) {
  const std::string deep = nested("a.m.b", "{}", R"({"match":{"a.m.b.t":"fox"}})");
  const std::string_view place =
      R"("_nested":{"field":"a","offset":1,"_nested":{"field":"m.b","offset":1}})";
  expect_parts({{first_hit(deep), place},
                {first_hit(deep), R"("_source":{"t":"fox"})"},
                {first_hit(nested("a", R"({"_source":false})", deep)), place}});
}

BOOST_AUTO_TEST_CASE(a_hit_names_and_explains_its_matches) {
  const std::string_view named = R"({"bool":{"should":[
    {"constant_score":{"filter":{"term":{"title":"fox"}},"boost":2,"_name":"z"}},
    {"term":{"title":{"value":"cat","_name":"c"}}},{"match_all":{"_name":"a"}}]}})";
  expect_parts({
      {first_hit(named), R"("matched_queries":["a","z"])"},
      {first_hit(named, R"({"include_named_queries_score":true})"),
       R"("matched_queries":{"a":1.0,"z":2.0})"},
      {first_hit(named, R"({"explain":true})"), R"({"_shard":"[i][0]","_node":"n","_index":"i")"},
      {first_hit(named, R"({"explain":true})"), R"("_explanation":{"value":3.0,)"},
  });
}

BOOST_AUTO_TEST_CASE(bad_nested_queries_are_refused) {
  expect_parts({
      {first_hit(nested("a.m", "{}")), "failed to find nested object under path [a.m]"},
      {first_hit(nested("a", R"({"from":98})")), "Inner result window is too large"},
      {first_hit(nested("a", R"({"query":{}})")), "[inner_hits] unknown field [query]"},
      {first_hit(fmt::format(R"({{"bool":{{"must":[{0},{0}]}}}})", nested("a", "{}"))),
       "already contains an entry for key [a]"},
      {first_hit(R"({"nested":{"path":"a"}})"), "[nested] requires 'query' field"},
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
