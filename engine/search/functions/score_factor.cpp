#include "engine/search/functions/score_factor.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "engine/search/set_matchers.hpp"

namespace troupe {
namespace {

using score_limits = std::numeric_limits<float>;

/// Covers rounding, and logarithms that are monotonic only to their last bits.
constexpr double bound_padding = 1 + 1e-12;

/// The bounds of a range are found from at most this many blocks or zones.
constexpr std::size_t most_headers = 8;

/// Nothing if the range is too long to be worth the reading.
std::optional<value_bounds> bounds_in(const column& values, doc_range range) noexcept {
  const bool is_short = range.size() <= most_headers * block_size;
  const std::size_t run = is_short ? block_size : zone_size;
  if (range.size() > most_headers * run)
    return std::nullopt;
  value_bounds bounds;
  for (std::size_t index = range.from / run; index * run < range.to; ++index)
    bounds.include((is_short ? values.blocks() : values.zones())[index].bounds());
  return bounds;
}

/// NaN if either is.
double greater_of(double left, double right) noexcept {
  return std::isnan(right) ? right : std::max(left, right);
}

}  // namespace

void score_factor::add(std::unique_ptr<document_function> function, float weight, matcher* filter) {
  const field_reader* field = function->field();
  part added{std::move(function), weight, filter, std::nullopt, false, 0};
  if (field != nullptr) {
    added.values = field->values();
    added.all_have_values = !field->present();
  }
  added.best =
      best_of(added, field != nullptr ? field->summary_of_values().bounds : value_bounds{});
  parts_.push_back(std::move(added));
}

bool score_factor::reads_fields() const noexcept {
  return std::ranges::any_of(parts_, [](const part& each) { return each.values.has_value(); });
}

const field_reader* score_factor::only_field() const noexcept {
  const field_reader* found = nullptr;
  for (const part& each : parts_)
    if (each.values && std::exchange(found, each.function->field()) != nullptr)
      return nullptr;
  return found;
}

double score_factor::joined(double earlier, double next) const noexcept {
  switch (rules_.among) {
    case score_mode::multiply:
      return earlier * next;
    case score_mode::sum:
    case score_mode::avg:
      return earlier + next;
    case score_mode::max:
      return greater_of(earlier, next);
    case score_mode::min:
      return -greater_of(-earlier, -next);
    case score_mode::first:
      break;
  }
  return earlier;
}

void score_factor::evaluate(doc_batch docs, double* factors) {
  if (parts_.size() == 1 && parts_[0].filter == nullptr && rules_.among == score_mode::first) {
    parts_[0].function->evaluate(docs, factors);
    for (std::size_t i = 0; i < docs.size(); ++i)
      factors[i] *= parts_[0].weight;
    return;
  }
  std::fill_n(factors, docs.size(), 1);
  std::array<bool, block_size> has_factor{};
  std::array<double, block_size> weights{};
  std::array<double, block_size> values;
  for (part& each : parts_) {
    candidate_batch chosen{docs};
    if (each.filter != nullptr)
      chosen.keep_matches(*each.filter);
    each.function->evaluate(chosen.batch(), values.data());
    for (std::size_t i = 0; i < chosen.size; ++i) {
      const batch_place at = chosen.origins[i];
      const double value = values[i] * each.weight;
      factors[at] = std::exchange(has_factor[at], true) ? joined(factors[at], value) : value;
      weights[at] += each.weight;
    }
  }
  if (rules_.among == score_mode::sum || rules_.among == score_mode::avg)
    for (std::size_t i = 0; i < docs.size(); ++i)
      factors[i] =
          weights[i] == 0 ? 1 : factors[i] / (rules_.among == score_mode::avg ? weights[i] : 1);
}

float score_factor::score_of(float query_score, double factor) const noexcept {
  const double capped = std::min<double>(factor, rules_.max_boost);
  switch (rules_.with_query) {
    case boost_mode::multiply:
      return static_cast<float>(query_score * capped);
    case boost_mode::sum:
      return static_cast<float>(query_score + capped);
    case boost_mode::avg:
      return static_cast<float>((query_score + capped) / 2);
    case boost_mode::max:
      return static_cast<float>(std::max<double>(capped, query_score));
    case boost_mode::min:
      return static_cast<float>(std::min<double>(capped, query_score));
    case boost_mode::replace:
      break;
  }
  return static_cast<float>(capped);
}

void score_factor::apply(doc_batch docs, float* scores) {
  std::array<double, block_size> factors;
  evaluate(docs, factors.data());
  for (std::size_t i = 0; i < docs.size(); ++i) {
    const float score = score_of(scores[i], factors[i]);
    scores[i] = std::isnan(score) ? score_limits::infinity() : score + 0.0F;  // Never -0.
  }
}

double score_factor::best_of(const part& each, const value_bounds& bounds) noexcept {
  const double best = each.function->best(bounds);
  return bounds.one_each || each.all_have_values ? best : greater_of(best, each.function->best({}));
}

double score_factor::combined_bound(
    absl::FunctionRef<double(const part&)> bound_of) const noexcept {
  const score_mode mode = rules_.among;
  double bound = mode == score_mode::multiply ? 1 : 0;
  bool may_be_unchanged = true;
  for (const part& each : parts_) {
    const double own = bound_of(each) * (mode == score_mode::avg ? 1 : each.weight);
    if (!std::isfinite(own))
      return std::numeric_limits<double>::quiet_NaN();
    if (mode == score_mode::multiply)
      bound *= each.filter != nullptr ? std::max(own, 1.0) : own;
    else
      bound = mode == score_mode::sum ? bound + own : std::max(bound, own);
    may_be_unchanged = may_be_unchanged && (each.filter != nullptr || each.weight == 0);
  }
  return std::max(bound * bound_padding, may_be_unchanged ? 1.0 : 0.0);
}

double score_factor::best() const noexcept {
  return combined_bound([](const part& each) { return each.best; });
}

double score_factor::best_in(doc_range range) const noexcept {
  return combined_bound([range](const part& each) {
    const auto bounds = each.values ? bounds_in(*each.values, range) : std::nullopt;
    return bounds ? best_of(each, *bounds) : each.best;
  });
}

double score_factor::best_for(const value_bounds& bounds) const noexcept {
  return combined_bound([&bounds](const part& each) {
    return each.values ? each.function->best(bounds) : each.best;
  });
}

float score_factor::best_score(float query_score, double factor) const noexcept {
  const float score = score_of(query_score, factor);
  return score < score_limits::max() ? score + 0.0F : score_limits::max();
}

float score_factor::query_score_for(float least, double factor) const noexcept {
  if (least <= 0 || std::isnan(least) || std::isnan(factor))
    return 0;
  // Whatever rounds to `least` or more is above this.
  const double below = std::nextafter(least, 0.0F);
  const double capped = std::min<double>(factor, rules_.max_boost);
  double needed = 0;
  switch (rules_.with_query) {
    case boost_mode::multiply:
      needed = capped > 0 ? below / capped : 0;
      break;
    case boost_mode::sum:
      needed = below - capped;
      break;
    case boost_mode::avg:
      needed = 2 * below - capped;
      break;
    case boost_mode::max:
      needed = capped > below ? 0 : least;
      break;
    case boost_mode::min:
      needed = least;
      break;
    case boost_mode::replace:
      break;
  }
  return static_cast<float>(std::clamp<double>(needed, 0, score_limits::max()));
}

}  // namespace troupe
