#include "engine/aggregate/metrics/sums.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace troupe::aggregate {
namespace {

/// As wide as every supported processor allows, so that sums are the same on all of them.
using double_pair = double __attribute__((vector_size(16)));

double_pair load_pair(const double* from) noexcept {
  double_pair pair;
  std::memcpy(&pair, from, sizeof pair);
  return pair;
}

}  // namespace

template <class Term>
void compensated_sum::add_terms(std::span<const double> values, Term term) noexcept {
  double_pair even{};
  double_pair odd{};
  double_pair even_lost{};
  double_pair odd_lost{};
  std::size_t place = 0;
  for (; place + 4 <= values.size(); place += 4) {
    add_exactly(even, even_lost, term(load_pair(&values[place])));
    add_exactly(odd, odd_lost, term(load_pair(&values[place + 2])));
  }
  add_exactly(even, even_lost, odd);
  even_lost += odd_lost;
  add(even[0]);
  add(even[1]);
  lost_ += even_lost[0] + even_lost[1];
  for (; place < values.size(); ++place)
    add(term(values[place]));
}

void compensated_sum::add(std::span<const double> values) noexcept {
  add_terms(values, [](auto value) { return value; });
}

void compensated_sum::add_squares(std::span<const double> values) noexcept {
  add_terms(values, [](auto value) { return value * value; });
}

void compensated_sum::add(partial_reader& in) {
  add(in.real());
  lost_ += in.real();
}

void compensated_sum::write(partial_writer& out) const {
  out.real(sum_);
  out.real(lost_);
}

void extremes::add(std::span<const double> values) noexcept {
  double_pair even_min{min, min};
  double_pair even_max{max, max};
  double_pair odd_min = even_min;
  double_pair odd_max = even_max;
  std::size_t place = 0;
  for (; place + 4 <= values.size(); place += 4) {
    const double_pair even = load_pair(&values[place]);
    const double_pair odd = load_pair(&values[place + 2]);
    even_min = even_min < even ? even_min : even;
    even_max = even_max > even ? even_max : even;
    odd_min = odd_min < odd ? odd_min : odd;
    odd_max = odd_max > odd ? odd_max : odd;
  }
  min = std::min({even_min[0], even_min[1], odd_min[0], odd_min[1]});
  max = std::max({even_max[0], even_max[1], odd_max[0], odd_max[1]});
  for (; place < values.size(); ++place)
    add(values[place]);
}

void extremes::add(partial_reader& in) {
  min = std::min(min, in.real());
  max = std::max(max, in.real());
}

void extremes::write(partial_writer& out) const {
  out.real(min);
  out.real(max);
}

}  // namespace troupe::aggregate
