#include <fmt/format.h>

#include <array>
#include <boost/test/unit_test.hpp>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/index/segment_builder.hpp"
#include "engine/query/query_parser.hpp"
#include "engine/search/searcher.hpp"
#include "tests/engine/mapping/fixtures.hpp"
#include "tests/support/fake_disk.hpp"
#include "tests/support/manual_executor.hpp"

namespace troupe {
namespace {

/// One segment of the given sources.
class small_index {
public:
  small_index(std::string_view members, const std::vector<std::string>& sources)
      : fields_(mapped(members)) {
    std::vector<parsed_document> values;
    std::vector<std::string> ids;
    for (const std::string& source : sources) {
      ids.push_back(std::to_string(values.size()));
      values.push_back(parsed(*fields_, source));
    }
    std::vector<new_document> added;
    for (std::size_t i = 0; i < sources.size(); ++i)
      added.push_back({ids[i], "", sources[i], {}, &values[i]});
    documents_ = view{{live_segment{build_segment(storage_, "segment", added, nullptr, jobs_)}}};
  }

  [[nodiscard]] std::set<doc_id> matches(std::string_view clause,
                                         const query_context& context = {}) const {
    ranking order;
    order.size = documents_.doc_count();
    const searcher search{documents_, parse_query(json_document{clause}.root(), *fields_, context)};
    std::set<doc_id> found;
    for (const auto& hit : search.rank(order, [] { return false; }).hits)
      found.insert(hit.doc);
    return found;
  }

private:
  fake_disk storage_;
  manual_executor jobs_;
  std::shared_ptr<const mapping> fields_;
  view documents_;
};

/// Both ends included.
struct whole_range {
  [[nodiscard]] bool relates(std::string_view relation, whole_range other) const noexcept {
    if (relation == "intersects")
      return low <= other.high && high >= other.low;
    return relation == "within" ? low >= other.low && high <= other.high
                                : low <= other.low && high >= other.high;
  }

  [[nodiscard]] std::string members(bool as_addresses) const {
    return fmt::format(R"("gt":"{0}{1}","lte":"{0}{2}")", as_addresses ? "10.0.0." : "", low - 1,
                       high);
  }

  unsigned low;
  unsigned high;
};

whole_range random_range(std::mt19937& random) {
  const unsigned low = 1 + random() % 100;
  return {low, low + static_cast<unsigned>(random() % (1U << random() % 7))};
}

BOOST_AUTO_TEST_SUITE(exact_fields)

BOOST_AUTO_TEST_CASE(a_relation_holds_if_any_one_of_a_documents_ranges_is_in_it) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    std::mt19937 random{seed};
    const bool as_addresses = seed % 2 == 0;
    std::vector<std::vector<whole_range>> ranges(300);
    std::vector<std::string> sources;
    for (std::vector<whole_range>& own : ranges) {
      std::vector<std::string> objects;
      for (auto count = random() % (seed < 4 ? 2 : 4); count > 0; --count)
        objects.push_back('{' + own.emplace_back(random_range(random)).members(as_addresses) + '}');
      sources.push_back(fmt::format(R"({{"r":[{}]}})", fmt::join(objects, ",")));
    }
    const small_index index{
        as_addresses ? R"("r":{"type":"ip_range"})" : R"("r":{"type":"long_range"})", sources};
    for (unsigned round = 0; round < 30; ++round) {
      const char* relation = std::array{"intersects", "within", "contains"}[round % 3];
      const whole_range wanted = random_range(random);
      std::set<doc_id> expected;
      for (doc_id doc = 0; doc < ranges.size(); ++doc)
        for (const whole_range& own : ranges[doc])
          if (own.relates(relation, wanted))
            expected.insert(doc);
      const std::string clause = fmt::format(R"({{"range":{{"r":{{{},"relation":"{}"}}}}}})",
                                             wanted.members(as_addresses), relation);
      BOOST_TEST_REQUIRE((index.matches(clause) == expected), "seed " << seed << ": " << clause);
    }
  }
}

BOOST_AUTO_TEST_CASE(each_type_finds_its_values) {
  const small_index index{
      R"("s":{"type":"scaled_float","scaling_factor":100},"u":{"type":"unsigned_long"},
         "n":{"type":"date_nanos"},"f":{"type":"flattened"},"k":{"type":"keyword"},
         "c":{"type":"constant_keyword","value":"Oak"},"unset":{"type":"constant_keyword"})",
      {R"({"s":0.57,"u":0,"n":"2024-01-01T00:00:00.000000001Z","f":{"a":"x","ab":"z"},"k":"É*a"})",
       R"({"s":-0.58,"u":18446744073709551615,"n":"2024-01-01","f":{"b":"x"},"k":"Éba"})"}};
  using docs = std::set<doc_id>;
  for (const auto& [clause, expected] : {
           std::pair{R"({"range":{"s":{"lte":0.57}}})", docs{0, 1}},
           {R"({"range":{"s":{"gt":-0.58,"lt":0.571}}})", {0}},
           {R"({"term":{"s":0.574}})", {0}},
           {R"({"range":{"u":{"gt":-0.5,"lt":1e30}}})", {0, 1}},
           {R"({"terms":{"u":[18446744073709551615,-1,0.5]}})", {1}},
           {R"({"range":{"n":{"gt":"2024-01-01T00:00:00.0Z","lt":"9999"}}})", {0}},
           {R"({"range":{"n":{"lte":"1969"}}})", {}},
           {R"({"term":{"f":"x"}})", {0, 1}},
           {R"({"term":{"f.b":"x"}})", {1}},
           {R"({"range":{"f.a":{"gt":"x"}}})", {}},
           {R"({"exists":{"field":"f.a"}})", {0}},
           {R"({"term":{"k":{"value":"É*A","case_insensitive":true}}})", {0}},
           {R"({"term":{"c":{"value":"oak","case_insensitive":true}}})", {0, 1}},
           {R"({"range":{"c":{"gt":"Oak"}}})", {}},
           {R"({"exists":{"field":"unset"}})", {}},
       })
    BOOST_TEST((index.matches(clause) == expected), clause);
}

BOOST_AUTO_TEST_CASE(terms_may_come_from_a_stored_document) {
  const small_index index{R"("n":{"type":"long"})", {R"({"n":1})", R"({"n":2})", R"({"n":3})"}};
  constexpr auto clause = R"({"terms":{"n":{"index":"lists","id":"a","path":"of.n"}}})";
  const std::vector<document_reference> references = check_query(json_document{clause}.root());
  BOOST_REQUIRE((references == std::vector<document_reference>{{"lists", "a"}}));
  const json_document source{R"({"of":[{"n":1},{"n":["3"]}]})"};
  const looked_up_document found{references.front(), &source.root()};
  BOOST_CHECK((index.matches(clause, {.documents = {&found, 1}}) == std::set<doc_id>{0, 2}));
  BOOST_TEST(index.matches(clause).empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
