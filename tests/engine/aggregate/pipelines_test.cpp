#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/test/unit_test.hpp>

#include "engine/aggregate/aggregate.hpp"
#include "engine/aggregate/merger.hpp"
#include "engine/aggregate/pipelines/bucket_path.hpp"
#include "engine/aggregate/pipelines/pipeline.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"
#include "engine/query/query_parser.hpp"

namespace troupe::aggregate {
namespace {

/// A histogram `h` of the days a to d, whose metric `m` is 4, 0 in an empty bucket, 10 and 1.
finished four_days() {
  finished days{.listed = finished::listing::array, .name = "h"};
  for (const double value : {4, 0, 10, 1}) {
    const std::size_t day = days.buckets.size();
    days.buckets.push_back({.label = std::string(1, static_cast<char>('a' + day)),
                            .doc_count = value == 0 ? 0 : 1,
                            .position = static_cast<double>(day) * 86'400'000,
                            .children = {{.name = "m", .numbers = {{"value", value}}}}});
  }
  return days;
}

/// The members of a sibling pipeline's result, or else each bucket's label and what was added.
std::string piped(std::string_view request) {
  const json_document parsed{request};
  std::vector<document_reference> references;
  const std::vector pipelines{read_pipeline({"p", *parsed.root().begin(), references})};
  memory_pool pool{std::size_t{1} << 30};
  memory_account memory{pool};
  merge_scope scope{.memory = memory, .now = 0, .shard_count = 1, .max_buckets = 100};
  std::vector<finished> results{four_days()};
  run_parent_pipelines(pipelines, results.front(), scope);
  run_sibling_pipelines(pipelines, results, scope);
  if (results.size() > 1)
    return results.back().members;
  std::string text;
  for (const finished_bucket& bucket : results.front().buckets)
    text += bucket.label + bucket.children.back().members + ' ';
  return text;
}

std::string pipeline_refusal(std::string_view section) {
  const json_document parsed{section};
  std::vector<document_reference> references;
  try {
    static_cast<void>(parse_aggregations(parsed.root(), references, read_min));
  } catch (const error& refused) {
    return refused.reason();
  }
  return "accepted";
}

using pipeline_cases = std::vector<std::pair<std::string_view, std::string_view>>;

}  // namespace

BOOST_AUTO_TEST_SUITE(pipeline_aggregations)

BOOST_AUTO_TEST_CASE(gaps_are_treated_as_the_policy_says) {
  const pipeline_cases cases{
      {R"({"avg_bucket":{"buckets_path":"h>m"}})", R"("value":5.0)"},
      {R"({"avg_bucket":{"buckets_path":"h>m","gap_policy":"insert_zeros"}})", R"("value":3.75)"},
      {R"({"min_bucket":{"buckets_path":"h>m","gap_policy":"keep_values"}})",
       R"("value":0.0,"keys":["b"])"},
      {R"({"max_bucket":{"buckets_path":"h>_count"}})", R"("value":1.0,"keys":["a","c","d"])"},
      {R"({"percentiles_bucket":{"buckets_path":"h>m.value","percents":[24,25]}})",
       R"("values":{"24.0":1.0,"25.0":4.0})"},
      {R"({"derivative":{"buckets_path":"m"}})", R"(a b"value":null c"value":null d"value":-9.0 )"},
      {R"({"cumulative_sum":{"buckets_path":"m"}})",
       R"(a"value":4.0 b"value":4.0 c"value":14.0 d"value":15.0 )"},
      {R"({"serial_diff":{"buckets_path":"m","lag":2}})", R"(a b c"value":6.0 d )"},
      {R"({"bucket_sort":{"sort":"m"}})", "d a c "},
      {R"({"bucket_sort":{"sort":[{"m":"desc"},"_key"],"from":1}})", "a d b "},
      {R"({"bucket_sort":{"size":2}})", "a b "}};
  for (const auto& [request, expected] : cases)
    BOOST_TEST(piped(request) == expected);
}

BOOST_AUTO_TEST_CASE(paths_name_keys_and_properties) {
  const bucket_path path{"kinds['a.b'] > load[99.9]"};
  const std::vector<std::string_view> expected{"kinds", "'a.b'", "load", "99.9"};
  BOOST_TEST(std::vector(path.steps().begin(), path.steps().end()) == expected);
  for (const std::string_view malformed : {"", "a>", ".a", "a.", "[a]", "a[]", "a[b", "a[b]c"})
    BOOST_CHECK_THROW(bucket_path{malformed}, error);
}

BOOST_AUTO_TEST_CASE(a_pipeline_that_does_not_fit_its_place_is_refused) {
  const pipeline_cases cases{
      {R"({"p":{"derivative":{"buckets_path":"_count"}}})", "doesn't have a parent"},
      {R"({"p":{"sum_bucket":{"buckets_path":"x>y"}}})", "does not exist"},
      {R"({"p":{"bucket_script":{}}})", "scripts are not supported"},
      {R"({"m":{"min":{"field":"f"}},"p":{"sum_bucket":{"buckets_path":"m"}}})", "multi-bucket"},
      {R"({"t":{"terms":{"field":"f"}},"p":{"sum_bucket":{"buckets_path":"t>y"}}})",
       "No aggregation [y] found"},
      {R"({"h":{"histogram":{"field":"f","interval":1},"aggs":{
          "p":{"derivative":{"buckets_path":"q"}},"q":{"derivative":{"buckets_path":"p"}}}}})",
       "Cyclical dependency"}};
  for (const auto& [section, expected] : cases)
    BOOST_TEST(pipeline_refusal(section).find(expected) != std::string::npos, section);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::aggregate
