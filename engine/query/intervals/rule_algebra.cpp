#include "engine/query/intervals/rule_algebra.hpp"

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>

#include "engine/base/error.hpp"
#include "engine/query/query_reader.hpp"

namespace troupe {
namespace {

using kind = interval_rule::kind;

std::size_t total_leaves(const rule_list& rules) noexcept {
  std::size_t count = 0;
  for (const interval_rule& each : rules)
    count += leaf_count(each);
  return count;
}

interval_rule around(kind is, interval_rule part, std::uint32_t amount) {
  interval_rule whole{is, {}, amount};
  whole.parts.push_back(std::move(part));
  return whole;
}

/// Replaces the rules of kind `is` with their parts.
rule_list flattened(rule_list rules, kind is) {
  rule_list flat;
  for (interval_rule& each : rules) {
    if (each.is == is)
      std::move(each.parts.begin(), each.parts.end(), std::back_inserter(flat));
    else
      flat.push_back(std::move(each));
  }
  return flat;
}

rule_list alternatives_of(const interval_rule& rule);

/// Alternatives of one position cannot hide each other, so they stay together.
rule_list choices_for(const interval_rule& part) {
  rule_list choices;
  rule_list short_ones;
  for (interval_rule& each : alternatives_of(part))
    (least_length(each) == 1 ? short_ones : choices).push_back(std::move(each));
  if (!short_ones.empty())
    choices.push_back(either_of(std::move(short_ones)));
  return choices;
}

/// A copy of `whole` for each way to choose among the alternatives of its parts, from `first` up to
/// `end`.
rule_list multiplied_out(const interval_rule& whole, std::size_t first, std::size_t end) {
  rule_list copies{{whole.is, {}, whole.amount}};
  std::size_t leaves = 0;
  for (std::size_t index = 0; index < whole.parts.size(); ++index) {
    const interval_rule& part = whole.parts[index];
    const rule_list choices = first <= index && index < end ? choices_for(part) : rule_list{part};
    leaves = leaves * choices.size() + total_leaves(choices) * copies.size();
    require_room(leaves);
    const std::size_t before = copies.size();
    copies.reserve(before * choices.size());
    for (std::size_t i = before; i < before * choices.size(); ++i)
      copies.push_back(copies[i % before]);
    for (std::size_t i = 0; i < copies.size(); ++i)
      copies[i].parts.push_back(choices[i / before]);
  }
  return copies;
}

/// Rules that together find what `rule` does, and the intervals that it hides.
rule_list alternatives_of(const interval_rule& rule) {
  switch (rule.is) {
    case kind::any_of:
      return rule.parts;
    case kind::ordered:
    case kind::unordered:
    case kind::overlapping:
    case kind::extended:
      return multiplied_out(rule, 0, rule.parts.size());
    case kind::containing:
      return multiplied_out(rule, 0, 1);
    case kind::contained_by:
      return multiplied_out(rule, 1, 2);
    default:
      return {rule};
  }
}

interval_rule block_of(rule_list parts) {
  const std::size_t count = parts.size();
  rule_list blocks = multiplied_out({kind::block, std::move(parts)}, 0, count);
  for (interval_rule& each : blocks)
    each.parts = flattened(std::move(each.parts), kind::block);
  return either_of(std::move(blocks));
}

/// Equal parts become one repetition, so that they cannot match the same words. In an ordered rule
/// they must be neighbours.
interval_rule sequence_of(kind is, rule_list parts) {
  rule_list distinct;
  std::vector<std::uint32_t> counts;
  for (interval_rule& each : parts) {
    const auto from =
        is == kind::ordered && !distinct.empty() ? distinct.end() - 1 : distinct.begin();
    const auto place =
        static_cast<std::size_t>(std::find(from, distinct.end(), each) - distinct.begin());
    if (place == distinct.size()) {
      distinct.push_back(std::move(each));
      counts.push_back(0);
    }
    ++counts[place];
  }
  for (std::size_t place = 0; place < distinct.size(); ++place)
    if (counts[place] > 1)
      distinct[place] = around(kind::repeated, std::move(distinct[place]), counts[place]);
  if (distinct.size() > 1)
    return {is, std::move(distinct)};
  distinct.front().label = is == kind::ordered ? "ORDERED" : "UNORDERED";
  return std::move(distinct.front());
}

interval_rule within_gaps(interval_rule rule, std::int64_t max_gaps) {
  if (max_gaps < 0)
    return rule;
  return either_of(multiplied_out(
      around(kind::max_gaps, std::move(rule), static_cast<std::uint32_t>(max_gaps)), 0, 1));
}

interval_rule apart(const interval_rule& one, const interval_rule& other) {
  return either_of(
      {sequence_of(kind::ordered, {one, other}), sequence_of(kind::ordered, {other, one})});
}

}  // namespace

void require_room(std::size_t leaves) {
  if (leaves > query_reader::max_clauses)
    throw error{errors::too_many_clauses,
                "Too many disjunctions to expand; maxClauseCount is set to {}",
                query_reader::max_clauses};
}

std::size_t leaf_count(const interval_rule& rule) noexcept {
  if (rule.parts.empty())
    return 1;
  return total_leaves(rule.parts) * (rule.is == kind::repeated ? rule.amount : 1);
}

interval_rule either_of(rule_list alternatives) {
  require_room(total_leaves(alternatives));
  if (alternatives.size() <= 1)
    return alternatives.empty() ? interval_rule{} : std::move(alternatives.front());
  // One order for all, so that rules which list the same alternatives are equal.
  std::vector<std::pair<std::string, interval_rule>> named;
  for (interval_rule& each : flattened(std::move(alternatives), kind::any_of))
    named.emplace_back(describe(each, nullptr), std::move(each));
  std::stable_sort(named.begin(), named.end(),
                   [](const auto& left, const auto& right) { return left.first < right.first; });
  interval_rule any{kind::any_of};
  for (auto& [name, each] : named)
    if (any.parts.empty() || any.parts.back() != each)
      any.parts.push_back(std::move(each));
  return any.parts.size() == 1 ? std::move(any.parts.front()) : std::move(any);
}

interval_rule all_of(rule_list parts, interval_order order, std::int64_t max_gaps) {
  require_room(total_leaves(parts));
  if (parts.size() <= 1)
    return parts.empty() ? interval_rule{} : std::move(parts.front());
  if (order == interval_order::ordered && max_gaps == 0)
    return block_of(std::move(parts));
  if (order != interval_order::unordered_no_overlap)
    return within_gaps(
        sequence_of(order == interval_order::ordered ? kind::ordered : kind::unordered,
                    std::move(parts)),
        max_gaps);
  interval_rule whole = std::move(parts.front());
  for (std::size_t index = 1; index < parts.size(); ++index)
    whole = within_gaps(apart(whole, parts[index]), max_gaps);
  return whole;
}

interval_rule related_to(kind relation, interval_rule own, interval_rule other) {
  interval_rule whole = around(relation, std::move(own), 0);
  whole.parts.push_back(std::move(other));
  if (relation == kind::containing || relation == kind::not_containing)
    return either_of(multiplied_out(whole, 0, 1));
  if (relation == kind::contained_by || relation == kind::not_contained_by)
    return either_of(multiplied_out(whole, 1, 2));
  require_room(leaf_count(whole));
  return whole;
}

interval_rule extended_by(std::uint32_t dropped, interval_rule own) {
  return dropped == 0 ? std::move(own) : around(kind::extended, std::move(own), dropped);
}

}  // namespace troupe
