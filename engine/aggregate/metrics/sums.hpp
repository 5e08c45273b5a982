#pragma once

#include <cmath>
#include <limits>
#include <span>

#include "engine/aggregate/partial.hpp"

namespace troupe::aggregate {

/// Adds `value` to `sum`, and exactly what rounding lost to `lost` (Knuth's two-sum). Unlike in
/// Kahan's method, the next addition need not wait for the correction.
template <class Number>
void add_exactly(Number& sum, Number& lost, Number value) noexcept {
  const Number rounded = sum + value;
  const Number taken = rounded - sum;
  lost += (sum - (rounded - taken)) + (value - taken);
  sum = rounded;
}

/// A sum with about twice a double's precision, so that the order of its terms hardly matters.
class compensated_sum {
public:
  void add(double value) noexcept { add_exactly(sum_, lost_, value); }
  void add(std::span<const double> values) noexcept;
  void add_squares(std::span<const double> values) noexcept;
  /// Adds what `write` wrote.
  void add(partial_reader& in);
  void write(partial_writer& out) const;

  [[nodiscard]] double value() const noexcept { return std::isfinite(lost_) ? sum_ + lost_ : sum_; }

private:
  template <class Term>
  void add_terms(std::span<const double> values, Term term) noexcept;

  double sum_ = 0;
  double lost_ = 0;
};

/// The least and greatest of some numbers.
struct extremes {
  void add(double value) noexcept {
    min = value < min ? value : min;
    max = value > max ? value : max;
  }
  void add(std::span<const double> values) noexcept;
  /// Adds what `write` wrote.
  void add(partial_reader& in);
  void write(partial_writer& out) const;

  [[nodiscard]] bool empty() const noexcept { return min > max; }

  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
};

}  // namespace troupe::aggregate
