#include "engine/aggregate/terms/term_key.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <boost/test/unit_test.hpp>

#include "engine/aggregate/aggregate.hpp"
#include "engine/aggregate/terms/owned_terms.hpp"

namespace troupe::aggregate {
namespace {

std::string encoded_term_number(term_number number) {
  std::string key;
  number.encode(key);
  return key;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(term_keys)

BOOST_AUTO_TEST_CASE(integers_keep_their_order_and_every_digit) {
  using limits = std::numeric_limits<std::int64_t>;
  const std::vector<std::int64_t> integers{limits::min(), limits::min() + 1, -1,           0,
                                           1LL << 53,     (1LL << 53) + 1,   limits::max()};
  std::vector<std::string> keys;
  for (const std::int64_t integer : integers) {
    keys.push_back(encoded_term_number(term_number::of(integer)));
    BOOST_TEST(static_cast<std::int64_t>(term_number::decode(keys.back()).bits()) == integer);
    BOOST_TEST(!term_number::decode(keys.back()).is_beyond_signed());
  }
  for (const std::uint64_t integer : {std::uint64_t{1} << 63U, ~std::uint64_t{0}}) {
    keys.push_back(encoded_term_number(term_number::of(integer)));
    BOOST_TEST(term_number::decode(keys.back()).bits() == integer);
    BOOST_TEST(term_number::decode(keys.back()).is_beyond_signed());
  }
  BOOST_TEST((std::ranges::adjacent_find(keys, std::greater_equal{}) == keys.end()));
}

BOOST_AUTO_TEST_CASE(an_integer_and_its_double_share_a_bucket) {
  BOOST_TEST(encoded_term_number(term_number::of(std::int64_t{-7})) == encoded_term_number({-7.0}));
}

BOOST_AUTO_TEST_CASE(tuples_sort_by_their_parts) {
  const std::string zero(1, '\0');
  const std::vector<std::vector<std::string>> tuples{{"", "z"},         {zero, ""}, {"a", "z"},
                                                     {"a" + zero, "a"}, {"ab", ""}, {"ab", zero}};
  std::vector<std::string> keys;
  for (const auto& tuple : tuples) {
    keys.emplace_back();
    for (const std::string& part : tuple)
      append_key_part(keys.back(), part);
    BOOST_TEST(key_parts(keys.back()) == tuple, boost::test_tools::per_element());
  }
  BOOST_TEST((std::ranges::adjacent_find(keys, std::greater_equal{}) == keys.end()));
}

BOOST_AUTO_TEST_CASE(owned_terms_are_numbered_as_a_map_would) {
  memory_pool pool{1U << 24U};
  memory_account account{pool};
  owned_terms terms{account};
  std::map<std::pair<bucket_id, std::string>, std::size_t> expected;
  std::mt19937 random{1};
  for (int round = 0; round < 3000; ++round) {
    const auto owner = static_cast<bucket_id>(random() % 3);
    const std::string key = std::to_string(random() % 400);
    BOOST_REQUIRE(terms.find(owner, key).has_value() == expected.contains({owner, key}));
    const std::size_t number = expected.try_emplace({owner, key}, expected.size()).first->second;
    BOOST_REQUIRE(terms.add(owner, key) == number);
  }
  BOOST_TEST(terms.terms_of(0).size() + terms.terms_of(1).size() + terms.terms_of(2).size() ==
             expected.size());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::aggregate
