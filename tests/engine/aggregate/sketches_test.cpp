#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include <capnp/message.h>
#include <boost/test/unit_test.hpp>

#include "engine/aggregate/aggregate.hpp"
#include "engine/aggregate/metrics/distinct_sketch.hpp"
#include "engine/aggregate/metrics/hdr_histogram.hpp"
#include "engine/aggregate/metrics/sums.hpp"
#include "engine/aggregate/metrics/t_digest.hpp"
#include "engine/base/error.hpp"

namespace troupe::aggregate {
namespace {

struct sketch_fixture {
  template <class Sketch>
  void merge(Sketch& from, Sketch& into) {
    partial_writer out{memory};
    from.write(out);
    capnp::MallocMessageBuilder sent;
    out.copy_to(sent.initRoot<schema::Partial>());
    partial_reader in{sent.getRoot<schema::Partial>().asReader(), 0};
    into.add(in);
  }

  /// Sketches the halves of `values` apart, and merges them.
  template <class Sketch>
  Sketch sketched(std::span<const double> values, const Sketch& blank) {
    Sketch whole = blank;
    const std::size_t middle = values.size() / 2;
    for (const auto half : {values.first(middle), values.subspan(middle)}) {
      Sketch part = blank;
      for (const double value : half)
        part.add(value, 8192);
      merge(part, whole);
    }
    return whole;
  }

  memory_pool pool{std::size_t{1} << 30};
  memory_account memory{pool};
};

constexpr unsigned sketched_shapes = 6;

std::vector<double> values_of_shape(unsigned shape) {
  std::mt19937_64 random{shape};
  std::normal_distribution<double> normal;
  std::vector<double> values(40'000);
  double rising = 1.7e12;
  for (double& value : values) {
    const double bell = normal(random);
    rising += std::abs(bell);
    const std::array<double, sketched_shapes> choices{
        100 * bell, std::exp(2 * bell),   std::max(bell, 0.0),
        rising,     std::round(bell * 9), (bell < 0 ? 1e9 : 5) + bell};
    value = choices.at(shape);
  }
  return values;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(metric_sketches, sketch_fixture)

BOOST_AUTO_TEST_CASE(a_sum_keeps_small_terms_among_large_ones) {
  std::vector<double> values(1003, 1);
  values.front() = 1e18;
  values[501] = -1e18;
  compensated_sum sum;
  sum.add(values);
  BOOST_TEST(sum.value() == 1001);
}

BOOST_AUTO_TEST_CASE(overlapping_sets_are_counted_exactly_and_then_within_three_percent) {
  for (const std::int64_t size : {0, 1, 3072, 4000, 20'000, 45'000, 200'000}) {
    distinct_sketch whole{memory, distinct_sketch::default_precision};
    std::array parts{whole, whole};
    for (std::int64_t number = 0; number < size; ++number) {
      const std::uint64_t hash = scrambled(static_cast<std::uint64_t>(number));
      if (number % 3 != 0)
        parts[0].add(hash);
      if (number % 3 != 1)
        parts[1].add(hash);
    }
    merge(parts[0], whole);
    merge(parts[1], whole);
    BOOST_TEST(std::abs(whole.count() - size) <= (size <= 3072 ? 0 : size * 3 / 100), size);
  }
}

BOOST_AUTO_TEST_CASE(a_digest_of_few_values_interpolates_between_them) {
  t_digest digest = sketched(std::array{151.0, 1.0, 101.0, 51.0}, t_digest{memory, 100});
  BOOST_TEST(digest.quantile(0.25) == 38.5);
  BOOST_TEST(digest.quantile(0.5) == 76);
  BOOST_TEST(digest.share_below(76) == 0.5);
  BOOST_TEST(digest.median_absolute_deviation() == 50);
}

BOOST_AUTO_TEST_CASE(a_digest_misses_a_rank_by_under_half_a_percent_and_less_in_the_tails) {
  for (unsigned shape = 0; shape < sketched_shapes; ++shape) {
    std::vector<double> values = values_of_shape(shape);
    t_digest digest = sketched(values, t_digest{memory, 100});
    std::ranges::sort(values);
    const auto size = static_cast<double>(values.size());
    BOOST_TEST(digest.quantile(0) == values.front());
    BOOST_TEST(digest.quantile(1) == values.back());
    for (const double share : {0.001, 0.01, 0.25, 0.5, 0.75, 0.9, 0.99, 0.999}) {
      const auto [low, high] =
          std::equal_range(values.begin(), values.end(), digest.quantile(share));
      const double missed = std::max(static_cast<double>(low - values.begin()) / size - share,
                                     share - static_cast<double>(high - values.begin()) / size);
      BOOST_TEST(missed <= std::min(0.005, share * (1 - share) / 5),
                 "shape " << shape << " at " << share << " by " << missed);
    }
  }
}

BOOST_AUTO_TEST_CASE(an_hdr_histogram_keeps_its_digits_and_refuses_negative_values) {
  std::vector<double> values = values_of_shape(1);
  hdr_histogram histogram = sketched(values, hdr_histogram{memory, 3});
  std::ranges::sort(values);
  for (const std::size_t rank : {1U, 400U, 20'000U, 39'999U}) {
    const double share = static_cast<double>(rank) / static_cast<double>(values.size());
    BOOST_TEST(std::abs(histogram.quantile(share) / values[rank - 1] - 1) < 0.001);
  }
  BOOST_CHECK_THROW(histogram.add(-1, 1), error);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::aggregate
