#include <array>
#include <cmath>
#include <random>
#include <span>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/test/unit_test.hpp>

#include "actors/shard/shard_directory.hpp"
#include "tests/actors/search/aggregation/naive_aggregation.hpp"
#include "tests/harness/simulation.hpp"

namespace troupe {
namespace {

namespace json = boost::json;

constexpr std::string_view split_mappings = R"({"properties":{"few":{"type":"keyword"},
    "many":{"type":"keyword"},"small":{"type":"integer"},"wide":{"type":"long"},
    "rising":{"type":"long"}}})";

/// Documents and trees of aggregations over them.
class random_study {
public:
  explicit random_study(std::uint64_t seed) : random_(seed) {}

  std::int64_t below(std::int64_t end) { return static_cast<std::int64_t>(random_() % end); }

  /// `many` is nearly flat, so that no shard's top terms prove anything.
  json::object document(std::int64_t number) {
    json::object made{{"rising", json::array(1, number)}};
    const auto fill = [&](std::string_view field, auto value) {
      json::array& values = made[field].emplace_array();
      for (std::int64_t left = std::array{0, 1, 1, 1, 1, 3}.at(below(6)); left > 0; --left)
        values.emplace_back(value());
    };
    fill("few", [&] { return fmt::format("f{}", below(1 + below(9))); });
    fill("many", [&] { return fmt::format("m{}", below(4000)); });
    fill("small", [&] { return below(30) - 10; });
    fill("wide", [&] { return below(3000) * 1'000'003; });
    return made;
  }

  json::object aggregations(int depth, bool is_top) {
    json::object named;
    named["m"] = json::parse(a_metric());
    if (depth > 0) {
      json::object definition = json::parse(some_buckets(is_top)).as_object();
      json::object inner = aggregations(depth - 1 - static_cast<int>(below(2)), false);
      inner["total"] = json::parse(R"({"sum":{"field":"small"}})");
      definition["aggs"] = inner;
      named["b"] = definition;
    }
    return named;
  }

private:
  std::string_view one_of(std::initializer_list<std::string_view> choices) {
    return choices.begin()[below(std::ssize(choices))];
  }

  std::string a_field() {
    return std::string{
        one_of({R"("field":"few")", R"("field":"few","missing":"f1")", R"("field":"many")",
                R"("field":"small")", R"("field":"small","missing":3)", R"("field":"wide")"})};
  }

  std::string a_metric() {
    const std::string_view type =
        one_of({"min", "max", "sum", "avg", "value_count", "stats", "cardinality", "percentiles"});
    if (type == "cardinality")
      return fmt::format(R"({{"cardinality":{{{}}}}})", a_field());
    return fmt::format(R"({{"{}":{{"field":"{}"{}}}}})", type, one_of({"small", "wide", "rising"}),
                       type == "percentiles" ? R"(,"percents":[50])" : "");
  }

  std::string some_buckets(bool is_top) {
    const std::string first = a_field();
    const std::string second = a_field();
    const std::int64_t size = 1 + below(7);
    const std::string_view by = one_of({"_count", "_count", "_key", "total"});
    const std::string top = fmt::format(R"("size":{},"order":{{"{}":"{}"}})", size, by,
                                        one_of({"desc", "desc", "asc"}));
    switch (below(is_top ? 8 : 7)) {
      case 0:
        return fmt::format(R"({{"multi_terms":{{"terms":[{{{}}},{{{}}}],{}}}}})", first, second,
                           top);
      case 1:
        return fmt::format(
            R"({{"histogram":{{{}}}}})",
            one_of({R"("field":"small","interval":7)", R"("field":"rising","interval":900)"}));
      case 2:
        return fmt::format(
            R"({{"range":{{"field":"{}","ranges":[{{"from":-5,"to":8}},{{"from":2,"to":1500}}]}}}})",
            one_of({"small", "rising"}));
      case 3:
        return fmt::format(R"({{"missing":{{"field":"{}"}}}})", one_of({"few", "small"}));
      case 7:
        return fmt::format(
            R"({{"composite":{{"size":{},"sources":[{{"x":{{"terms":{{"field":"{}"}}}}}},
            {{"y":{{"histogram":{{"field":"small","interval":4}}}}}}]}}}})",
            size * 5, one_of({"few", "many", "wide"}));
      default:
        return fmt::format(R"({{"terms":{{{},{}}}}})", first, top);
    }
  }

  std::mt19937_64 random_;
};

/// Where `actual` first lacks something that `expected` has. Empty if nowhere.
std::string first_difference(const json::value& actual, const json::value& expected,
                             const std::string& path) {
  bool is_equal = actual == expected;
  if (expected.is_number() && actual.is_number()) {
    const auto wanted = expected.to_number<double>();
    is_equal = std::abs(actual.to_number<double>() - wanted) <= std::abs(wanted) * 1e-12;
  } else if (expected.is_object() && expected.as_object().contains("between") &&
             actual.is_number()) {
    is_equal = actual.to_number<double>() >= expected.at("between").at(0).as_double() &&
               actual.to_number<double>() <= expected.at("between").at(1).as_double();
  } else if (expected.is_object() && actual.is_object()) {
    std::string found;
    for (const auto& member : expected.as_object()) {
      const json::value* own = actual.as_object().if_contains(member.key());
      const std::string inner = path + '.' + std::string{member.key()};
      if (found.empty())
        found =
            own == nullptr ? inner + " is absent" : first_difference(*own, member.value(), inner);
    }
    return found;
  } else if (expected.is_array() && actual.is_array() &&
             actual.as_array().size() == expected.as_array().size()) {
    std::string found;
    for (std::size_t place = 0; place < expected.as_array().size() && found.empty(); ++place)
      found = first_difference(actual.at(place), expected.at(place),
                               fmt::format("{}[{}]", path, place));
    return found;
  }
  return is_equal ? ""
                  : fmt::format("{}: {:.200} for {:.200}", path, json::serialize(actual),
                                json::serialize(expected));
}

/// Spreads the documents over the shards of `study`, in a few segments each.
void spread(simulation& world, const std::vector<json::object>& documents, random_study& random) {
  const auto shards = static_cast<std::uint32_t>(1 + random.below(5));
  world.create_index({"study", std::string{split_mappings}, {}, shards});
  const std::int64_t per_segment = 1 + std::ssize(documents) / (1 + random.below(4));
  for (std::int64_t number = 0; number < std::ssize(documents); ++number) {
    world.write("study", static_cast<std::uint32_t>(random.below(shards)), std::to_string(number),
                json::serialize(documents[number]));
    if ((number + 1) % per_segment != 0 && number + 1 != std::ssize(documents))
      continue;
    for (std::uint32_t shard = 0; shard < shards; ++shard)
      world.shard(shard % 2, "study", shard).store().refresh([](const error* /*failure*/) {});
    world.settle();
  }
}

BOOST_AUTO_TEST_CASE(any_split_and_order_of_replies_gives_the_buckets_of_a_naive_evaluator) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    random_study random{seed};
    std::vector<json::object> documents(std::array{3, 300, 9000}.at(seed % 3));
    for (std::size_t number = 0; number < documents.size(); ++number)
      documents[number] = random.document(static_cast<std::int64_t>(number));
    simulation world{{.nodes = 2, .seed = seed}};
    spread(world, documents, random);

    for (int round = 0; round < 12; ++round) {
      const std::int64_t first = random.below(2) * random.below(std::ssize(documents));
      naive_documents matches;
      for (const json::object& document : std::span{documents}.subspan(first))
        matches.push_back(&document);
      const json::object asked = random.aggregations(2, true);
      const std::string body =
          fmt::format(R"({{"size":{},"query":{{"range":{{"rising":{{"gte":{}}}}}}},"aggs":{}}})",
                      round % 2, first, json::serialize(asked));
      const std::string reply =
          world.search(world.plan({"study"}, body, {.batched_reduce_size = 2}))->reply();
      const json::object expected{{"aggregations", aggregate_naively(asked, matches)}};
      BOOST_TEST_CONTEXT("seed " << seed << ": " << body << "\n" << reply.substr(0, 300))
      BOOST_TEST(first_difference(json::parse(reply), expected, "") == "");
      BOOST_TEST(world.pinned_views() == 0);
    }
  }
}

}  // namespace
}  // namespace troupe
