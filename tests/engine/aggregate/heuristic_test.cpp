#include "engine/aggregate/significance/heuristic.hpp"

#include <cmath>
#include <string_view>
#include <vector>

#include <boost/test/unit_test.hpp>

#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"
#include "engine/query/query_parser.hpp"

namespace troupe::aggregate {
namespace {

double significance_by(std::string_view option, term_share foreground, term_share background) {
  const json_document parsed{option};
  std::vector<document_reference> references;
  significance_heuristic heuristic;
  BOOST_REQUIRE(heuristic.read(*parsed.root().begin(), {"s", parsed.root(), references}));
  return heuristic.score(foreground, background);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(significance_heuristics)

BOOST_AUTO_TEST_CASE(a_term_that_marks_half_of_all_documents_scores_as_the_formulas_say,
                     *boost::unit_test::tolerance(1e-12)) {
  BOOST_TEST(significance_by(R"({"jlh":{}})", {10, 10}, {10, 20}) == 1.0);
  BOOST_TEST(significance_by(R"({"percentage":{}})", {10, 10}, {10, 20}) == 1.0);
  BOOST_TEST(significance_by(R"({"chi_square":{}})", {10, 10}, {10, 20}) == 20.0);
  BOOST_TEST(significance_by(R"({"mutual_information":{}})", {10, 10}, {10, 20}) == 1.0);
  BOOST_TEST(significance_by(R"({"gnd":{}})", {5, 10}, {10, 20}) == std::exp(-1.0));
}

BOOST_AUTO_TEST_CASE(a_term_that_the_foreground_avoids_counts_only_if_asked_for) {
  BOOST_TEST(significance_by(R"({"chi_square":{}})", {1, 10}, {10, 20}) < 0);
  BOOST_TEST(significance_by(R"({"chi_square":{"include_negatives":true}})", {1, 10}, {10, 20}) >
             0);
}

BOOST_AUTO_TEST_CASE(a_background_must_hold_the_foreground_unless_it_says_otherwise) {
  BOOST_CHECK_THROW(significance_by(R"({"gnd":{}})", {5, 10}, {2, 20}), error);
  BOOST_TEST(significance_by(R"({"gnd":{"background_is_superset":false}})", {5, 10}, {2, 20}) > 0);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::aggregate
