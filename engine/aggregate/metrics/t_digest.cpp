#include "engine/aggregate/metrics/t_digest.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#include <hwy/contrib/sort/vqsort.h>

#include "engine/aggregate/metrics/sums.hpp"
#include "engine/mapping/number_key.hpp"

namespace troupe::aggregate {
namespace {

constexpr double no_quantile = std::numeric_limits<double>::quiet_NaN();

constexpr auto has_lower_mean = [](const centroid& left, const centroid& right) {
  return left.mean < right.mean;
};

/// Equal steps of the keys of doubles, between the ends of a sample. That is a logarithmic scale
/// for values of many magnitudes, and a linear one for close values.
class value_grid {
public:
  static constexpr unsigned bits = 11;
  /// The cell of all that lies outside.
  static constexpr std::size_t outside = std::size_t{1} << bits;

  explicit value_grid(std::span<const double> values) noexcept {
    constexpr std::size_t sample_size = 256;
    extremes sample;
    for (std::size_t place = 0; place < values.size(); place += values.size() / sample_size)
      sample.add(values[place]);
    first_ = key_of(sample.min);
    width_ = key_of(sample.max) - first_;
    shift_ = static_cast<unsigned>(std::bit_width(width_ >> bits));
  }

  [[nodiscard]] std::size_t cell_of(double value) const noexcept {
    const std::uint64_t offset = key_of(value) - first_;
    return offset <= width_ ? offset >> shift_ : outside;
  }

private:
  static std::uint64_t key_of(double value) noexcept {
    return static_cast<std::uint64_t>(double_key(value));
  }

  std::uint64_t first_;
  std::uint64_t width_;
  unsigned shift_;
};

struct value_cell {
  extremes range;
  double sum = 0;
  std::size_t count = 0;
};

void append_sorted_values(std::span<double> values, counted_vector<centroid>& out) {
  thread_local const hwy::Sorter sort;
  const auto end = std::remove_if(values.begin(), values.end(),
                                  [](double value) { return !std::isfinite(value); });
  values = values.first(static_cast<std::size_t>(end - values.begin()));
  sort(values.data(), values.size(), hwy::SortAscending{});
  for (std::size_t place = 0; place < values.size(); ++place) {
    if (place > 0 && values[place] == values[place - 1])
      ++out.back().weight;
    else
      out.push_back({values[place], 1, true});
  }
}

/// Appends centroids for `values` in ascending order, and leaves `values` in disarray. Rather than
/// sort many values, it sums them up by the cells of a grid. Only those of cells that hold too many
/// for their place in the order, `heaviest` in the middle, go on to a finer grid or to a sort.
void append_condensed(std::span<double> values, double heaviest, unsigned grids_left,
                      counted_vector<centroid>& out) {
  if (values.size() < 2 * value_grid::outside || grids_left == 0) {
    append_sorted_values(values, out);
    return;
  }
  const value_grid grid{values};
  std::vector<value_cell> cells(value_grid::outside + 1);
  for (const double value : values) {
    value_cell& cell = cells[grid.cell_of(value)];
    cell.range.add(value);
    cell.sum += value;
    ++cell.count;
  }

  const std::ptrdiff_t first = std::ssize(out);
  const std::size_t inside = values.size() - cells.back().count;
  std::vector<std::uint8_t> goes_on(cells.size(), 1);
  std::size_t before = 0;
  for (std::size_t place = 0; place < value_grid::outside; ++place) {
    const auto& [range, sum, count] = cells[place];
    const auto weight = static_cast<double>(count);
    const bool is_exact = range.min == range.max;
    const bool is_light = weight <= heaviest && count * 8 <= std::min(before, inside - before);
    if (count != 0 && std::isfinite(sum) && (is_exact || is_light)) {
      out.push_back({std::clamp(sum / weight, range.min, range.max), weight, is_exact});
      goes_on[place] = 0;
    }
    before += count;
  }

  std::size_t left = 0;
  for (const double value : values) {
    values[left] = value;
    left += goes_on[grid.cell_of(value)];
  }
  const std::ptrdiff_t middle = std::ssize(out);
  append_condensed(values.first(left), heaviest, grids_left - 1, out);
  std::inplace_merge(out.begin() + first, out.begin() + middle, out.end(), has_lower_mean);
}

/// Equal values fill all their places in the order. Any other centroid stands at its middle one.
double quantile_of_centroids(std::span<const centroid> ascending, double total, double share) {
  if (ascending.empty())
    return no_quantile;
  const double wanted = share * (total - 1);
  double before = 0;
  double last_place = 0;
  double last_value = ascending.front().mean;
  for (const auto& [mean, weight, is_exact] : ascending) {
    const double margin = is_exact ? 0 : (weight - 1) / 2;
    const double first_place = before + margin;
    if (wanted < first_place) {
      const double part = (wanted - last_place) / (first_place - last_place);
      return last_value + part * (mean - last_value);
    }
    last_place = before + weight - 1 - margin;
    last_value = mean;
    if (wanted <= last_place)
      break;
    before += weight;
  }
  return last_value;
}

}  // namespace

t_digest::t_digest(memory_account& memory, double compression)
    : waiting_(memory), centroids_(memory), compression_(std::clamp(compression, 20.0, 65536.0)) {}

void t_digest::add(std::span<const double> values, std::size_t batch) {
  waiting_.insert(waiting_.end(), values.begin(), values.end());
  if (waiting_.size() >= batch)
    settle();
}

void t_digest::add(partial_reader& in) {
  for (std::size_t left = in.count(); left > 0; --left) {
    const auto weight = static_cast<double>(in.integer());
    const double mean = in.real();
    partial_reader::expect(weight != 0 && std::isfinite(mean));
    centroids_.push_back({mean, std::abs(weight), weight > 0});
  }
  if (centroids_.size() > 8 * most_centroids())
    settle();
}

// The weight of a centroid that is not exact is written as a negative number.
void t_digest::write(partial_writer& out) {
  settle();
  waiting_ = counted_vector<double>{waiting_.get_allocator()};
  out.integer(std::ssize(centroids_));
  for (const auto& [mean, weight, is_exact] : centroids_) {
    out.integer(saturated_integer(is_exact ? weight : -weight));
    out.real(mean);
  }
}

double t_digest::quantile(double share) {
  settle();
  return quantile_of_centroids(centroids_, total_, share);
}

// Each value is taken to be spread out halfway to its neighbours, as in Elasticsearch.
double t_digest::share_below(double value) {
  settle();
  if (centroids_.empty())
    return no_quantile;
  if (value < centroids_.front().mean)
    return 0;
  if (value > centroids_.back().mean)
    return 1;
  const std::size_t last = centroids_.size() - 1;
  const auto reach_after = [&](std::size_t place) {
    return centroids_[place + 1].mean / 2 - centroids_[place].mean / 2;
  };
  std::size_t place = 0;
  double before = 0;
  while (place < last && value >= centroids_[place].mean + reach_after(place))
    before += centroids_[place++].weight;

  const auto& [mean, weight, is_exact] = centroids_[place];
  const bool is_tie = is_exact && weight > 1;
  if (value == mean && (is_tie || place == 0 || place == last))
    return (before + weight / 2) / total_;
  const double left = reach_after(place == 0 ? 0 : place - 1);
  const double right = reach_after(place == last ? last - 1 : place);
  double part = weight * (value - mean + left) / (left + right);
  if (is_tie)
    part = value < mean ? (value - mean + left) / left : weight - 1 + (value - mean) / right;
  return (before + part) / total_;
}

double t_digest::median_absolute_deviation() {
  const double median = quantile(0.5);
  counted_vector<centroid> deviations = centroids_;
  for (centroid& deviation : deviations)
    deviation.mean = std::abs(deviation.mean - median);
  std::ranges::sort(deviations, has_lower_mean);
  return quantile_of_centroids(deviations, total_, 0.5);
}

void t_digest::settle() {
  if (waiting_.empty() && settled_ == centroids_.size())
    return;
  if (settled_ < centroids_.size())
    std::ranges::stable_sort(centroids_, has_lower_mean);
  const std::ptrdiff_t middle = std::ssize(centroids_);
  const bool may_condense = waiting_.size() > most_centroids();
  const double heaviest = (total_ + static_cast<double>(waiting_.size())) / (2 * compression_);
  append_condensed(waiting_, heaviest, may_condense ? 3 : 0, centroids_);
  waiting_.clear();
  std::inplace_merge(centroids_.begin(), centroids_.begin() + middle, centroids_.end(),
                     has_lower_mean);

  total_ = 0;
  settled_ = 0;
  for (const centroid next : centroids_) {
    total_ += next.weight;
    if (settled_ > 0 && centroids_[settled_ - 1].mean == next.mean) {
      centroids_[settled_ - 1].weight += next.weight;
      centroids_[settled_ - 1].is_exact &= next.is_exact;
    } else {
      centroids_[settled_++] = next;
    }
  }
  centroids_.resize(settled_);
  if (settled_ > most_centroids())
    compress();
}

// The limit on a centroid's weight is the lower of two of Dunning's scales: the square root keeps
// the middle fine, and the linear one the tails, down to single values at the ends.
void t_digest::compress() {
  const double unit = total_ / compression_;
  const double share_of_one = 1 / total_;
  double before = 0;
  std::size_t open = 0;
  for (const centroid next : std::span{centroids_}.subspan(1)) {
    centroid& growing = centroids_[open];
    const double weight = growing.weight + next.weight;
    const double share = (before + weight / 2) * share_of_one;
    const double spread = share * (1 - share);
    if (weight <= 10 * unit * spread && weight * weight <= unit * unit * spread) {
      growing = {std::lerp(growing.mean, next.mean, next.weight / weight), weight, false};
    } else {
      before += growing.weight;
      centroids_[++open] = next;
    }
  }
  settled_ = open + 1;
  centroids_.resize(settled_);
}

std::size_t t_digest::most_centroids() const noexcept {
  return static_cast<std::size_t>(20 * compression_);
}

}  // namespace troupe::aggregate
