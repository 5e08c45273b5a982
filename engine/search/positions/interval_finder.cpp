#include "engine/search/positions/interval_finder.hpp"

#include <algorithm>
#include <tuple>

#include "engine/search/positions/work_limit.hpp"

namespace troupe {
namespace {

using kind = interval_rule::kind;
using node = interval_finder::node;

const interval& current(const node& part) noexcept {
  return part.found[part.at];
}

/// The interval from `start` to `end` around the parts' current ones.
interval around(const std::vector<node>& parts, std::int64_t start, std::int64_t end) noexcept {
  interval whole{start, end, end - start + 1};
  for (const node& part : parts) {
    // Repeats were neighbours among the parts, so what lies between them is still a gap.
    const std::int64_t inner_gaps = part.rule->is == kind::repeated ? current(part).gaps : 0;
    whole.gaps -= current(part).length() - inner_gaps;
  }
  return whole;
}

/// Neither end of `next` is before that of the last in `found`.
void add_minimal(std::vector<interval>& found, const interval& next) {
  if (!found.empty() && found.back().end == next.end)
    found.back() = next;
  else if (found.empty() || found.back().start != next.start)
    found.push_back(next);
}

/// Moves each part after the first to its first interval behind the part before. False if one has
/// none.
bool follow_first(std::vector<node>& parts) noexcept {
  for (std::size_t i = 1; i < parts.size(); ++i)
    while (current(parts[i]).start <= current(parts[i - 1]).end)
      if (++parts[i].at == parts[i].found.size())
        return false;
  return true;
}

void find_in_order(node& whole, work_limit& limit) {
  std::vector<node>& parts = whole.parts;
  node& first = parts.front();
  limit.compare(first.found.size() * parts.size());
  const auto has_gap = [](const node& left, const node& right) {
    return current(right).start != current(left).end + 1;
  };
  for (; first.at < first.found.size() && follow_first(parts); ++first.at) {
    const std::int64_t start = current(first).start;
    const std::int64_t end = current(parts.back()).end;
    if (whole.rule->is == kind::ordered)
      add_minimal(whole.found, around(parts, start, end));
    else if (std::adjacent_find(parts.begin(), parts.end(), has_gap) == parts.end())
      whole.found.push_back({start, end});
  }
}

void find_unordered(node& whole, work_limit& limit) {
  std::vector<node>& parts = whole.parts;
  for (;;) {
    limit.compare(parts.size());
    node* first = &parts.front();
    std::int64_t end = 0;
    for (node& part : parts) {
      const interval& own = current(part);
      end = std::max(end, own.end);
      if (std::tie(own.start, current(*first).end) < std::tie(current(*first).start, own.end))
        first = &part;
    }
    add_minimal(whole.found, around(parts, current(*first).start, end));
    if (++first->at == first->found.size())
      return;
  }
}

void find_any(node& whole) {
  std::vector<interval>& all = whole.found;
  for (const node& part : whole.parts)
    all.insert(all.end(), part.found.begin(), part.found.end());
  std::sort(all.begin(), all.end(), [](const interval& left, const interval& right) {
    return std::tie(left.end, right.start, left.gaps) < std::tie(right.end, left.start, right.gaps);
  });
  std::size_t kept = 0;
  for (const interval each : all)
    if (kept == 0 || each.start > all[kept - 1].start)
      all[kept++] = each;
  all.resize(kept);
}

void find_repeated(node& whole) {
  const std::vector<interval>& each = whole.parts.front().found;
  const std::size_t count = whole.rule->amount;
  std::int64_t covered = 0;
  for (std::size_t last = 0; last < each.size(); ++last) {
    covered += each[last].length();
    if (last + 1 < count)
      continue;
    const interval& first = each[last + 1 - count];
    whole.found.push_back(
        {first.start, each[last].end, each[last].end - first.start + 1 - covered});
    covered -= first.length();
  }
}

/// Whether no interval from `own` on can stand in the relation to `other`.
bool is_behind(kind relation, const interval& own, const interval& other) noexcept {
  switch (relation) {
    case kind::containing:
    case kind::not_containing:
      return other.start < own.start && other.end < own.end;
    case kind::contained_by:
    case kind::not_contained_by:
      return other.end < own.end;
    case kind::overlapping:
    case kind::not_overlapping:
      return other.end < own.start;
    case kind::before:
      // In Lucene, the first position of a text also counts as the one before it.
      return std::max<std::int64_t>(other.start - 1, 0) < own.end;
    default:
      return false;
  }
}

/// `other` is the first that is not behind, or null.
bool passes(kind relation, const interval& own, const interval* other) noexcept {
  if (other == nullptr)
    return is_exclusion(relation);
  switch (relation) {
    case kind::containing:
      return own.start <= other->start && other->end <= own.end;
    case kind::contained_by:
      return other->start <= own.start;
    case kind::not_contained_by:
      return other->start > own.start;
    case kind::overlapping:
      return other->start <= own.end;
    case kind::not_containing:  // In Lucene, an interval must not even hold the start of another.
    case kind::not_overlapping:
      return other->start > own.end;
    case kind::after:
      return other->end < own.start;
    default:
      return true;
  }
}

void find_related(node& whole) {
  const kind relation = whole.rule->is;
  const std::vector<interval>& others = whole.parts[1].found;
  auto other = others.begin();
  for (const interval& own : whole.parts[0].found) {
    while (other != others.end() && is_behind(relation, own, *other))
      ++other;
    if (passes(relation, own, other == others.end() ? nullptr : &*other))
      whole.found.push_back(own);
  }
}

void combine(node& whole, work_limit& limit) {
  const interval_rule& rule = *whole.rule;
  switch (rule.is) {
    case kind::any_of:
      return find_any(whole);
    case kind::block:
    case kind::ordered:
      return find_in_order(whole, limit);
    case kind::unordered:
      return find_unordered(whole, limit);
    case kind::repeated:
      return find_repeated(whole);
    case kind::max_gaps:
      for (const interval& each : whole.parts.front().found)
        if (each.gaps <= rule.amount)
          whole.found.push_back(each);
      return;
    case kind::extended:
      for (const interval& each : whole.parts.front().found)
        whole.found.push_back(
            {std::max<std::int64_t>(each.start - rule.amount, 0), each.end, each.gaps});
      return;
    default:
      return find_related(whole);
  }
}

void evaluate(node& whole, interval_finder::position_source positions, work_limit& limit) {
  const interval_rule& rule = *whole.rule;
  whole.found.clear();
  whole.at = 0;
  if (rule.is == kind::terms) {
    // One term may be at a position twice, but the terms of a pattern are alternatives.
    for (const std::uint32_t position : positions(whole.leaf))
      if (rule.label.empty() || whole.found.empty() || whole.found.back().start != position)
        whole.found.push_back({position, position});
  } else if (!whole.parts.empty()) {
    for (std::size_t index = 0; index < whole.parts.size(); ++index) {
      evaluate(whole.parts[index], positions, limit);
      if (whole.parts[index].found.empty() && rule.needs_part(index))
        return;
    }
    combine(whole, limit);
  }
  limit.hold(whole.found.size() * sizeof(interval));
}

}  // namespace

bool interval_finder::by_terms::operator()(const interval_rule* left,
                                           const interval_rule* right) const noexcept {
  return std::tie(left->field->name, left->terms) < std::tie(right->field->name, right->terms);
}

interval_finder::interval_finder(const interval_rule& rule) : root_(compile(rule)) {}

interval_finder::node interval_finder::compile(const interval_rule& rule) {
  node made{&rule};
  if (rule.is == kind::terms) {
    made.leaf = indices_.try_emplace(&rule, leaves_.size()).first->second;
    if (made.leaf == leaves_.size())
      leaves_.push_back(&rule);
  }
  made.parts.reserve(rule.parts.size());
  for (const interval_rule& part : rule.parts)
    made.parts.push_back(compile(part));
  return made;
}

std::span<const interval> interval_finder::find(position_source positions, work_limit& limit) {
  evaluate(root_, positions, limit);
  return root_.found;
}

}  // namespace troupe
