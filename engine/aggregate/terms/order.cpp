#include "engine/aggregate/terms/order.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include "engine/aggregate/merger.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json.hpp"

namespace troupe::aggregate {
namespace {

constexpr std::size_t max_order_criteria = 32;

/// `a>b.c` or `a>b[c]`.
struct order_path {
  explicit order_path(std::string_view text) {
    for (const auto name : absl::StrSplit(absl::string_view{text.data(), text.size()}, '>'))
      names.emplace_back(name.data(), name.size());
    std::string_view& last = names.back();
    const bool is_bracketed = last.ends_with(']');
    const std::size_t cut = is_bracketed ? last.find('[') : last.rfind('.');
    if (cut == std::string_view::npos)
      return;
    property = last.substr(cut + 1, last.size() - cut - (is_bracketed ? 2 : 1));
    last = last.substr(0, cut);
  }

  std::vector<std::string_view> names;
  std::string_view property;
};

bucket_order::criterion read_order_criterion(const json_value& given) {
  if (!given.is(json_kind::object) || given.empty())
    throw error{errors::malformed_json, "Must specify at least one field for [order]"};
  bucket_order::criterion read;
  for (const json_value& member : given) {
    const absl::string_view direction{member.text().data(), member.text().size()};
    read.ascending = absl::EqualsIgnoreCase(direction, "asc");
    if (!read.ascending && !absl::EqualsIgnoreCase(direction, "desc"))
      throw error{errors::malformed_json, "Unknown order direction [{}]", member.text()};
    read.path = member.key();
  }
  if (read.path == "_count")
    read.by = bucket_order::basis::count;
  else if (read.path != "_key" && read.path != "_term" && read.path != "_time")
    read.by = bucket_order::basis::path;
  return read;
}

void check_order_path(std::string_view text, const aggregation& ordered) {
  const auto invalid = [&](const std::string& why) {
    return error{errors::illegal_argument, "Invalid aggregation order path [{}]. {}", text, why};
  };
  const order_path path{text};
  const aggregation* at = &ordered;
  for (const std::string_view name : path.names) {
    const auto child =
        std::ranges::find_if(at->children, [&](const auto& each) { return each->name == name; });
    if (child == at->children.end())
      throw invalid(
          fmt::format("The provided aggregation [{}] either does not exist, or is a "
                      "pipeline aggregation and cannot be used to sort the buckets.",
                      name));
    at = child->get();
    if (at->form >= aggregation::shape::buckets)
      throw invalid(
          "Buckets can only be sorted on a sub-aggregator path that is built out of zero "
          "or more single-bucket aggregations within the path and a final single-bucket "
          "or a metrics aggregation at the path end.");
  }
  if (at->form == aggregation::shape::one_bucket) {
    if (!path.property.empty() && path.property != "doc_count")
      throw invalid("Ordering on a single-bucket aggregation can only be done on its doc_count.");
  } else if (!at->has_number(path.property)) {
    throw invalid(
        path.property.empty()
            ? "When ordering on a multi-value metrics aggregation a metric name must be "
              "specified."
            : fmt::format("Unknown metric name [{}] on aggregation [{}]", path.property, at->name));
  }
}

/// The number at the end of a checked path, for each bucket.
std::vector<double> numbers_on_order_path(std::string_view text,
                                          std::span<const ranked_bucket> buckets,
                                          std::span<const std::unique_ptr<merger>> children) {
  const order_path path{text};
  std::vector<merger*> steps;
  for (const std::string_view name : path.names) {
    const auto child = std::ranges::find_if(
        children, [&](const auto& each) { return each != nullptr && each->node->name == name; });
    steps.push_back(child->get());
    children = steps.back()->children;
  }
  merger& last = *steps.back();
  steps.pop_back();
  const std::string_view property =
      last.node->form == aggregation::shape::one_bucket ? "doc_count" : path.property;
  std::vector<double> numbers;
  numbers.reserve(buckets.size());
  for (const ranked_bucket& each : buckets) {
    bucket_id owner = each.bucket;
    for (merger* step : steps)
      owner = step->only_bucket(owner);
    numbers.push_back(last.number(owner, property));
  }
  return numbers;
}

/// Negative if `left` comes first. What is no number comes last in either direction.
int compare_order_numbers(double left, double right, bool ascending) noexcept {
  if (std::isnan(left) || std::isnan(right))
    return static_cast<int>(std::isnan(left)) - static_cast<int>(std::isnan(right));
  if (left == right)
    return 0;
  return (left < right) == ascending ? -1 : 1;
}

}  // namespace

bucket_order::bucket_order(std::vector<criterion> criteria) : criteria_(std::move(criteria)) {
  // No two keys tie, so nothing after them counts.
  criteria_.emplace_back();
  criteria_.erase(std::ranges::find(criteria_, basis::key, &criterion::by) + 1, criteria_.end());
}

bucket_order bucket_order::read(const json_value& option) {
  if (!option.is(json_kind::array))
    return bucket_order{{read_order_criterion(option)}};
  if (option.empty() || option.size() > max_order_criteria)
    throw error{errors::malformed_json, "[order] must have from 1 to {} criteria",
                max_order_criteria};
  std::vector<criterion> criteria;
  for (const json_value& each : option)
    criteria.push_back(read_order_criterion(each));
  return bucket_order{std::move(criteria)};
}

void bucket_order::check(const aggregation& ordered) const {
  for (const criterion& each : criteria_)
    if (each.by == basis::path)
      check_order_path(each.path, ordered);
}

bool bucket_order::has_paths() const noexcept {
  return std::ranges::find(criteria_, basis::path, &criterion::by) != criteria_.end();
}

bool bucket_order::uses(const aggregation& child) const {
  return std::ranges::any_of(criteria_, [&](const criterion& each) {
    return each.by == basis::path && order_path{each.path}.names.front() == child.name;
  });
}

std::vector<std::uint32_t> bucket_order::rank(
    std::span<const ranked_bucket> buckets, std::size_t most, key_comparison key_is_less,
    std::span<const std::unique_ptr<merger>> children) const {
  std::vector<std::vector<double>> numbers(criteria_.size() - 1);
  for (std::size_t step = 0; step < numbers.size(); ++step)
    if (criteria_[step].by == basis::path)
      numbers[step] = numbers_on_order_path(criteria_[step].path, buckets, children);

  const auto comes_first = [&](std::uint32_t left, std::uint32_t right) {
    for (std::size_t step = 0; step < numbers.size(); ++step) {
      const bool ascending = criteria_[step].ascending;
      if (criteria_[step].by == basis::count) {
        if (buckets[left].doc_count != buckets[right].doc_count)
          return (buckets[left].doc_count < buckets[right].doc_count) == ascending;
      } else if (const int sign =
                     compare_order_numbers(numbers[step][left], numbers[step][right], ascending);
                 sign != 0) {
        return sign < 0;
      }
    }
    const auto [lesser, greater] = keys_ascend() ? std::pair{left, right} : std::pair{right, left};
    return key_is_less(lesser, greater);
  };
  std::vector<std::uint32_t> places(buckets.size());
  std::iota(places.begin(), places.end(), 0U);
  if (most < places.size()) {
    std::nth_element(places.begin(), places.begin() + static_cast<std::ptrdiff_t>(most),
                     places.end(), comes_first);
    places.resize(most);
  }
  std::sort(places.begin(), places.end(), comes_first);
  return places;
}

}  // namespace troupe::aggregate
