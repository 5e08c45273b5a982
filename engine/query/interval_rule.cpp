#include "engine/query/interval_rule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "engine/query/description.hpp"

namespace troupe {
namespace {

using kind = interval_rule::kind;

std::string_view operator_name(kind is) noexcept {
  switch (is) {
    case kind::block:
      return "BLOCK";
    case kind::ordered:
      return "ORDERED";
    case kind::unordered:
      return "UNORDERED";
    case kind::containing:
      return "CONTAINING";
    case kind::contained_by:
      return "CONTAINED_BY";
    case kind::overlapping:
      return "OVERLAPPING";
    case kind::not_containing:
      return "NOT_CONTAINING";
    case kind::not_contained_by:
      return "NOT_CONTAINED_BY";
    case kind::not_overlapping:
      return "NON_OVERLAPPING";
    default:
      return "or";
  }
}

std::string describe_leaf(const interval_rule& rule, const field_mapping* main_field) {
  std::string own = rule.label.empty() ? fmt::format("{}", fmt::join(rule.terms, ","))
                                       : fmt::format("MultiTerm({})", rule.label);
  return rule.field == main_field ? own : fmt::format("FIELD({},{})", rule.field->name, own);
}

}  // namespace

bool interval_rule::needs_part(std::size_t index) const noexcept {
  return is != kind::any_of && (index == 0 || !is_exclusion(is));
}

std::int64_t least_length(const interval_rule& rule) noexcept {
  if (rule.parts.empty())
    return rule.is == kind::nothing ? 0 : 1;
  std::int64_t length = least_length(rule.parts.front());
  if (rule.is == kind::extended)
    return length + rule.amount;
  if (rule.is > kind::unordered)
    return length;
  for (std::size_t index = 1; index < rule.parts.size(); ++index) {
    const std::int64_t own = least_length(rule.parts[index]);
    length = rule.is == kind::any_of ? std::min(length, own) : length + own;
  }
  return length;
}

std::string describe(const interval_rule& rule, const field_mapping* main_field) {
  constexpr auto endless = std::numeric_limits<std::int32_t>::max();
  std::vector<std::string> parts;
  parts.reserve(rule.parts.size());
  for (const interval_rule& part : rule.parts)
    parts.push_back(describe(part, main_field));
  switch (rule.is) {
    case kind::nothing:
      return "no_match";
    case kind::terms:
    case kind::pattern:
      return describe_leaf(rule, main_field);
    case kind::repeated: {
      const std::vector<std::string_view> copies(rule.amount, parts[0]);
      return fmt::format(fmt::runtime(rule.label.empty() ? "{1}" : "{0}({1})"), rule.label,
                         fmt::join(copies, ","));
    }
    case kind::max_gaps:
      return fmt::format("MAXGAPS/{}({})", rule.amount, parts[0]);
    case kind::extended:
      return fmt::format("EXTEND({},{},0)", parts[0], rule.amount);
    case kind::before:
      return fmt::format("CONTAINED_BY({},EXTEND(PRECEDING({}),{},0))", parts[0], parts[1],
                         endless);
    case kind::after:
      return fmt::format("CONTAINED_BY({},EXTEND(FOLLOWING({}),0,{}))", parts[0], parts[1],
                         endless);
    default:
      if (rule.is == kind::any_of)
        std::sort(parts.begin(), parts.end());
      return fmt::format("{}({})", operator_name(rule.is), fmt::join(parts, ","));
  }
}

std::string describe(const intervals_query& node) {
  return fmt::format("{}:{}", node.field->name, describe(*node.rule, node.field));
}

void for_each_wanted_rule(const interval_rule& rule,
                          absl::FunctionRef<void(const interval_rule&)> visit) {
  visit(rule);
  for (std::size_t index = 0; index < rule.parts.size(); ++index)
    if (index == 0 || !is_exclusion(rule.is))
      for_each_wanted_rule(rule.parts[index], visit);
}

}  // namespace troupe
