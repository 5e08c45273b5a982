#include "engine/aggregate/pipelines/bucket_path.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "engine/aggregate/merger.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json.hpp"

namespace troupe::aggregate {
namespace {

using path_steps = std::span<const std::string_view>;

constexpr std::string_view one_number_wanted =
    "buckets_path must reference either a number value or a single value numeric metric "
    "aggregation";

std::string_view without_blanks(std::string_view text) noexcept {
  while (text.starts_with(' '))
    text.remove_prefix(1);
  while (text.ends_with(' '))
    text.remove_suffix(1);
  return text;
}

/// False if `element` is malformed.
bool add_path_steps(std::string_view element, bool is_last, std::vector<std::string_view>& out) {
  const std::size_t open = element.find('[');
  if (open == std::string_view::npos) {
    const std::size_t dot = is_last ? element.rfind('.') : std::string_view::npos;
    out.push_back(element.substr(0, dot));
    if (dot != std::string_view::npos)
      out.push_back(element.substr(dot + 1));
    return !element.empty() && dot != 0 && dot != element.size() - 1;
  }
  const std::size_t close = element.rfind(']');
  if (open == 0 || close == std::string_view::npos || close < open + 2)
    return false;
  out.push_back(element.substr(0, open));
  out.push_back(element.substr(open + 1, close - open - 1));
  const std::string_view rest = element.substr(close + 1);
  if (rest.empty())
    return true;
  out.push_back(rest.substr(1));
  return is_last && rest.size() > 1 && rest.front() == '.';
}

/// A percentile may be spelled `99` or `99.0`.
bool is_same_property(std::string_view known, std::string_view wanted) {
  double first = 0;
  double second = 0;
  return known == wanted ||
         (absl::SimpleAtod({known.data(), known.size()}, &first) &&
          absl::SimpleAtod({wanted.data(), wanted.size()}, &second) && first == second);
}

double number_of_metric(const finished& metric, path_steps rest) {
  const std::string_view property = rest.empty() ? "value" : rest.front();
  if (rest.size() <= 1) {
    for (const auto& [name, number] : metric.numbers)
      if (is_same_property(name, property))
        return number;
    const std::string_view asked = rest.empty() ? std::string_view{} : property;
    if (metric.source != nullptr && metric.source->node->has_number(asked))
      return metric.source->number(metric.owner, asked);
  }
  if (rest.empty())
    throw error{errors::illegal_argument,
                "{}, but [{}] contains multiple values. Please specify which to use.",
                one_number_wanted, metric.name};
  throw error{errors::illegal_argument, "path not supported for [{}]: [{}]", metric.name,
              fmt::join(rest, ", ")};
}

std::optional<double> number_at_path(const finished_bucket& bucket, path_steps steps) {
  if (steps.empty())
    throw error{errors::illegal_argument, "{}, got: [bucket] at [{}]", one_number_wanted,
                bucket.label};
  const std::string_view name = steps.front();
  const path_steps rest = steps.subspan(1);
  if (name == "_count" || name == "_key") {
    if (!rest.empty())
      throw error{errors::illegal_argument, "{} must be the last element in the path", name};
    if (name == "_count")
      return static_cast<double>(bucket.doc_count);
    if (std::isnan(bucket.position))
      throw error{errors::illegal_argument, "{}, got: [String] at aggregation [_key]",
                  one_number_wanted};
    return bucket.position;
  }
  const finished* result = result_named(bucket.children, name);
  if (result == nullptr)
    return std::nullopt;
  if (result->listed == finished::listing::none)
    return number_of_metric(*result, rest);
  if (result->listed == finished::listing::inlined && !rest.empty())
    return number_at_path(result->buckets.front(), rest);
  if (!rest.empty() && rest.front() == "_bucket_count")
    return static_cast<double>(result->buckets.size());
  if (rest.empty() || !is_bucket_key(rest.front()))
    throw error{errors::illegal_argument, "{}, got: [buckets] at aggregation [{}]",
                one_number_wanted, name};
  const finished_bucket* chosen = bucket_keyed(*result, rest.front());
  return chosen == nullptr ? std::nullopt : number_at_path(*chosen, rest.subspan(1));
}

}  // namespace

gap_policy read_gap_policy(const json_value& option) {
  const absl::string_view name{option.as_text().data(), option.as_text().size()};
  if (absl::EqualsIgnoreCase(name, "skip"))
    return gap_policy::skip;
  if (absl::EqualsIgnoreCase(name, "insert_zeros"))
    return gap_policy::insert_zeros;
  if (absl::EqualsIgnoreCase(name, "keep_values"))
    return gap_policy::keep_values;
  throw error{errors::parsing,
              "Invalid gap policy: [{}], accepted values: [insert_zeros, skip, keep_values]",
              option.text()};
}

bucket_path::bucket_path(std::string_view text) : text_(text) {
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find('>', start), text.size());
    const std::string_view element = without_blanks(text.substr(start, end - start));
    if (!add_path_steps(element, end == text.size(), steps_))
      throw error{errors::illegal_argument, "Invalid path element [{}] in path [{}]", element,
                  text};
    start = end + 1;
  }
}

std::optional<double> bucket_path::value_in(const finished_bucket& bucket, gap_policy gaps,
                                            std::size_t first) const {
  const path_steps rest = steps().subspan(first);
  const std::optional<double> value = number_at_path(bucket, rest);
  if (!value)
    return std::nullopt;
  const bool is_empty = bucket.doc_count == 0 && rest.front() != "_count";
  if (std::isfinite(*value) && (!is_empty || gaps == gap_policy::keep_values))
    return value;
  return gaps == gap_policy::insert_zeros ? 0 : std::numeric_limits<double>::quiet_NaN();
}

bool is_bucket_key(std::string_view step) noexcept {
  return step.size() >= 2 && step.front() == '\'' && step.back() == '\'';
}

const finished* result_named(std::span<const finished> results, std::string_view name) noexcept {
  const auto found = std::ranges::find(results, name, &finished::name);
  return found == results.end() ? nullptr : &*found;
}

const finished_bucket* bucket_keyed(const finished& result, std::string_view quoted_key) noexcept {
  const std::string_view key = quoted_key.substr(1, quoted_key.size() - 2);
  const auto found = std::ranges::find(result.buckets, key, &finished_bucket::label);
  return found == result.buckets.end() ? nullptr : &*found;
}

}  // namespace troupe::aggregate
