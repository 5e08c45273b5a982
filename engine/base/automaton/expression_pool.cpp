#include "engine/base/automaton/expression_pool.hpp"

#include <algorithm>

namespace troupe {
namespace {

constexpr std::size_t max_work = 4'000'000;
constexpr std::size_t work_per_microsecond = 40;
constexpr std::size_t work_per_node = 8;
constexpr std::uint32_t max_height = 2000;
constexpr std::uint64_t alternatives_per_state = 10;

template <class Numbers>
void sort_distinct(Numbers& numbers) {
  std::sort(numbers.begin(), numbers.end());
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
}

}  // namespace

expression_pool::expression_pool() {
  nodes_.push_back({form::constant, false, 0, {}});
  nodes_.push_back({form::constant, true, 0, {}});
  nodes_.push_back({form::constant, true, 0, {}});
  static_cast<void>(letter_in({{0, letter_end - 1}}));
}

void expression_pool::spend(std::size_t work) {
  work_ += work;
  if (work_ > max_work)
    throw error{errors::too_complex,
                "Determinizing the pattern would take more than [{}] steps, the most that any may",
                max_work};
}

expression_pool::id expression_pool::store(node made) {
  spend(made.parts.size());
  if (made.height > max_height)
    throw error{errors::too_complex, "The pattern's operators are nested more than [{}] deep",
                max_height};
  const auto [entry, added] =
      ids_.try_emplace({made.kind, made.parts}, static_cast<id>(nodes_.size()));
  if (added) {
    spend(work_per_node);
    nodes_.push_back(std::move(made));
  }
  return entry->second;
}

expression_pool::id expression_pool::letter_in(std::vector<letter_range> ranges, bool negated) {
  std::ranges::sort(ranges, {}, &letter_range::first);
  operands ends;
  for (const letter_range range : ranges) {
    if (!ends.empty() && range.first <= ends.back())
      ends.back() = std::max<std::uint32_t>(ends.back(), range.last + 1);
    else
      ends.insert(ends.end(), {range.first, range.last + 1});
  }
  if (negated) {  // The gaps between the ranges. The first or the last may be empty.
    ends.insert(ends.begin(), 0);
    ends.push_back(letter_end);
  }
  return store({form::letters, false, 1, std::move(ends)});
}

expression_pool::id expression_pool::letter(char32_t wanted, bool either_case) {
  const char32_t other = either_case ? other_case(wanted) : wanted;
  return letter_in({{wanted, wanted}, {other, other}});
}

expression_pool::id expression_pool::sequence(id head, id tail) {
  if (head == nothing || tail == nothing)
    return nothing;
  if (head == empty_text || tail == empty_text)
    return head == empty_text ? tail : head;
  const node& first = nodes_[head];
  const node& rest = nodes_[tail];
  if (head == any_text &&
      (tail == any_text || (rest.kind == form::sequence && rest.parts[0] == any_text)))
    return tail;
  return store({form::sequence,
                first.accepts_empty && rest.accepts_empty,
                std::max(first.height + 1, rest.height),
                {head, tail}});
}

expression_pool::id expression_pool::sequence(std::span<const id> parts) {
  id whole = empty_text;
  for (std::size_t place = parts.size(); place > 0; --place)
    whole = sequence(parts[place - 1], whole);
  return whole;
}

expression_pool::id expression_pool::either(std::span<const id> choices) {
  node made{form::either, false, 0, {}};
  for (const id choice : choices) {
    if (choice == any_text)
      return any_text;
    if (const node& inner = nodes_[choice]; inner.kind == form::either)
      made.parts.insert(made.parts.end(), inner.parts.begin(), inner.parts.end());
    else if (choice != nothing)
      made.parts.push_back(choice);
  }
  spend(made.parts.size());
  sort_distinct(made.parts);
  if (made.parts.size() <= 1)
    return made.parts.empty() ? nothing : made.parts[0];
  for (const id part : made.parts) {
    made.accepts_empty = made.accepts_empty || nodes_[part].accepts_empty;
    made.height = std::max(made.height, nodes_[part].height + 1);
  }
  return store(std::move(made));
}

expression_pool::id expression_pool::both(id left, id right) {
  if (left == nothing || right == any_text || left == right)
    return left;
  if (right == nothing || left == any_text)
    return right;
  return store({form::both,
                nodes_[left].accepts_empty && nodes_[right].accepts_empty,
                std::max(nodes_[left].height, nodes_[right].height) + 1,
                {std::min(left, right), std::max(left, right)}});
}

expression_pool::id expression_pool::complement(id unwanted) {
  if (unwanted == nothing || unwanted == any_text)
    return unwanted == nothing ? any_text : nothing;
  const node& inner = nodes_[unwanted];
  if (inner.kind == form::complement)
    return inner.parts[0];
  return store({form::complement, !inner.accepts_empty, inner.height + 1, {unwanted}});
}

expression_pool::id expression_pool::repeat(id part, std::uint32_t least, std::uint32_t most) {
  if (most == 0 || part == empty_text)
    return empty_text;
  if (part == nothing)
    return least == 0 ? empty_text : nothing;
  if (least == 1 && most == 1)
    return part;
  if (part == any_text || (part == any_letter && least == 0 && most == unbounded))
    return any_text;
  const node& inner = nodes_[part];
  least = inner.accepts_empty ? 0 : least;
  return store({form::repeat, least == 0, inner.height + 1, {part, least, most}});
}

void expression_pool::collect(id head, id tail, std::vector<step>& out) {
  for (; nodes_[head].kind == form::sequence; head = nodes_[head].parts[1]) {
    const operands& parts = nodes_[head].parts;
    collect(parts[0], sequence(parts[1], tail), out);
    if (!nodes_[parts[0]].accepts_empty)
      return;
  }
  const operands& parts = nodes_[head].parts;
  spend(1 + parts.size());
  switch (nodes_[head].kind) {
    case form::letters:
      for (std::size_t place = 0; place < parts.size(); place += 2)
        out.push_back({parts[place], parts[place + 1], tail});
      break;
    case form::either:
      for (const id choice : parts)
        collect(choice, tail, out);
      break;
    case form::both:
      collect_both(parts[0], parts[1], tail, out);
      break;
    case form::complement:
      for (const step each : derivatives(parts[0]))
        out.push_back({each.from, each.to, sequence(complement(each.rest), tail)});
      break;
    case form::repeat: {
      const id again = repeat(parts[0], std::max(parts[1], 1U) - 1,
                              parts[2] == unbounded ? unbounded : parts[2] - 1);
      collect(parts[0], sequence(again, tail), out);
      break;
    }
    default:
      if (head == any_text)
        out.push_back({0, letter_end, sequence(any_text, tail)});
  }
}

void expression_pool::collect_both(id left, id right, id tail, std::vector<step>& out) {
  const std::vector<step> lefts = derivatives(left);
  const std::vector<step> rights = derivatives(right);
  auto one = lefts.begin();
  auto other = rights.begin();
  for (char32_t from = 0; from < letter_end;) {
    const char32_t to = std::min(one->to, other->to);
    out.push_back({from, to, sequence(both(one->rest, other->rest), tail)});
    one += one->to == to ? 1 : 0;
    other += other->to == to ? 1 : 0;
    from = to;
  }
}

std::vector<expression_pool::step> expression_pool::derivatives(id whole) {
  std::vector<step> steps;
  collect(whole, empty_text, steps);
  std::vector<char32_t> cuts{0, letter_end};
  for (const step each : steps)
    cuts.insert(cuts.end(), {each.from, each.to});
  sort_distinct(cuts);

  std::vector<step> covering;
  std::vector<id> rests;
  std::vector<step> open;
  std::ranges::sort(steps, {}, &step::from);
  auto next = steps.begin();
  for (std::size_t cut = 0; cut + 1 < cuts.size(); ++cut) {
    const char32_t from = cuts[cut];
    for (; next != steps.end() && next->from == from; ++next)
      open.push_back(*next);
    spend(2 + open.size());
    std::erase_if(open, [from](step each) { return each.to <= from; });
    rests.resize(open.size());
    std::ranges::transform(open, rests.begin(), &step::rest);
    covering.push_back({from, cuts[cut + 1], either(rests)});
  }
  return covering;
}

letter_automaton expression_pool::determinize(id whole, std::uint32_t max_states) {
  letter_automaton made;
  std::vector<id> found{whole};
  absl::flat_hash_map<id, letter_automaton::state> numbers{{nothing, letter_automaton::dead}};
  numbers.try_emplace(whole, letter_automaton::start);
  std::uint64_t alternatives = 0;
  for (std::size_t done = 0; done < found.size(); ++done) {
    const node& current = nodes_[found[done]];
    alternatives += current.kind == form::either ? current.parts.size() : 0;
    if (alternatives > alternatives_per_state * max_states)
      throw error{errors::too_complex,
                  "Determinizing the pattern would require more than {} effort.", max_states};
    spend(work_per_node);
    made.begin_state(current.accepts_empty ? 0 : letter_automaton::rejecting);
    for (const step each : derivatives(found[done])) {
      const auto [entry, added] = numbers.try_emplace(
          each.rest, letter_automaton::start + static_cast<letter_automaton::state>(found.size()));
      if (added)
        found.push_back(each.rest);
      made.lead_from(each.from, entry->second);
    }
  }
  made.drop_hopeless();
  made.effort = work_ / work_per_microsecond;
  return made;
}

}  // namespace troupe
