#include "engine/fetch/highlight/match_finder.hpp"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

#include "engine/analysis/analyzer.hpp"
#include "engine/mapping/field_mapping.hpp"

namespace troupe::highlighting {
namespace {

absl::string_view as_key(std::string_view term) noexcept {
  return {term.data(), term.size()};
}

}  // namespace

match_finder::match_finder(const field_mapping& field, std::span<const target> targets,
                           bool of_any_field, work_limit& limit)
    : field_(field), limit_(limit) {
  std::uint32_t slot_count = 0;
  limit.step(targets.size());
  for (std::uint32_t number = 0; number < targets.size(); ++number) {
    const target& wanted = targets[number];
    if (of_any_field ? wanted.field->type == field_type::id : wanted.field->name != field.name)
      continue;
    const auto place = static_cast<std::uint32_t>(sought_.size());
    sought_.push_back({&wanted, number, slot_count});
    for (const target_slot& slot : wanted.slots) {
      const fit exact{slot_count++, place, 1};
      if (slot.pattern)
        patterns_.push_back({&slot, exact});
      for (const std::string& term : slot.terms) {
        limit.keep(sizeof(std::string) + term.size());
        add_fit(terms_[term], exact);
      }
    }
  }
  limit.keep(slot_count * sizeof(decltype(by_slot_)::value_type));
  by_slot_.resize(slot_count);
}

void match_finder::add_fit(known_term& term, fit added) {
  if (term.number == unwanted) {
    term.number = static_cast<std::uint32_t>(fits_.size());
    fits_.emplace_back();
  }
  limit_.keep(sizeof(fit));
  std::vector<fit>& fits = fits_[term.number];
  const auto place = std::ranges::lower_bound(fits, added.slot, {}, &fit::slot);
  if (place == fits.end() || place->slot != added.slot)
    fits.insert(place, added);
}

std::uint32_t match_finder::number_of(std::string_view term) {
  const auto found = terms_.find(as_key(term));
  known_term known = found == terms_.end() ? known_term{} : found->second;
  if (patterns_.empty() || known.is_tried)
    return known.number;
  limit_.step(patterns_.size() * (1 + term.size() / 8));
  for (const pattern_slot& each : patterns_)
    if (const float likeness = each.slot->pattern(term); likeness > 0)
      add_fit(known, {each.place.slot, each.place.sought, likeness});
  known.is_tried = true;
  limit_.keep(sizeof(*terms_.begin()) + term.size());
  terms_.insert_or_assign(std::string{term}, known);
  return known.number;
}

void match_finder::clear() {
  for (const occurrence& found : occurrences_)
    for (const fit& each : fits_of(found))
      by_slot_[each.slot].clear();
  occurrences_.clear();
  next_position_ = 0;
}

void match_finder::analyze(std::string_view value) {
  if (field_.index_analyzer)
    return field_.index_analyzer->analyze(value, tokens_);
  tokens_.bytes.assign(field_.term_prefix).append(value);
  tokens_.tokens.clear();
  tokens_.position_count = 0;
  tokens_.add(0, tokens_.bytes.size(), token_type::word);
}

void match_finder::scan(const text_value& value, std::uint64_t last_start) {
  if (last_start < value.span.start) {
    tokens_.tokens.clear();
    return;
  }
  // No term is longer, so cutting the text there changes no token that begins in time.
  analyze(field_text::first_part(value, last_start - value.span.start + max_term_bytes).bytes);
  limit_.step(tokens_.tokens.size() + value.bytes.size() / 16);
  span_finder spans{value};
  for (std::uint32_t place = 0; place < tokens_.tokens.size(); ++place) {
    const token& each = tokens_.tokens[place];
    const std::uint32_t term = number_of(tokens_.term(each));
    if (term == unwanted)
      continue;
    const text_span span = spans.of_bytes(each.start, each.end);
    if (span.start > last_start)
      continue;
    limit_.keep(sizeof(occurrence) + fits_[term].size() * sizeof(std::uint32_t));
    for (const fit& slot : fits_[term])
      by_slot_[slot.slot].push_back(static_cast<std::uint32_t>(occurrences_.size()));
    occurrences_.push_back({span, next_position_ + each.position, term, place});
  }
  next_position_ += std::int64_t{tokens_.position_count} + field_.position_gap;
}

void match_finder::for_each_match(const sought& phrase,
                                  absl::FunctionRef<void(occurrence_list)> visit) const {
  const std::vector<target_slot>& slots = phrase.wanted->slots;
  limit_.step(slots.size());
  for (std::uint32_t slot = 0; slot < slots.size(); ++slot)
    if (in_slot(phrase.first_slot + slot).empty())
      return;
  // A match may be longer than the phrase's own span by its slop, and may close the phrase's gaps.
  const std::int64_t longest =
      std::int64_t{slots.back().position} - slots.front().position + phrase.wanted->slop;
  if (phrase.wanted->slop == 0)
    match_in_order(phrase, longest, visit);
  else
    match_in_any_order(phrase, longest, visit);
}

void match_finder::match_in_order(const sought& phrase, std::int64_t longest,
                                  absl::FunctionRef<void(occurrence_list)> visit) const {
  const std::size_t size = phrase.wanted->slots.size();
  std::vector<occurrence_list> rest(
      by_slot_.begin() + phrase.first_slot,
      by_slot_.begin() + phrase.first_slot + static_cast<std::ptrdiff_t>(size));
  std::vector<std::uint32_t> match(size);
  const auto position_of = [this](std::uint32_t place) { return occurrences_[place].position; };
  for (const std::uint32_t first : rest.front()) {
    limit_.step(size);
    match.front() = first;
    for (std::size_t slot = 1; slot < size; ++slot) {
      occurrence_list& left = rest[slot];
      while (!left.empty() && position_of(left.front()) <= position_of(match[slot - 1]))
        left = left.subspan(1);
      if (left.empty())
        return;
      match[slot] = left.front();
    }
    if (position_of(match.back()) - position_of(first) <= longest)
      visit(match);
  }
}

void match_finder::match_in_any_order(const sought& phrase, std::int64_t longest,
                                      absl::FunctionRef<void(occurrence_list)> visit) const {
  const std::size_t size = phrase.wanted->slots.size();
  using head = std::pair<std::int64_t, std::uint32_t>;  // A position, and the slot that is at it.
  std::priority_queue<head, std::vector<head>, std::greater<>> heads;
  std::vector<std::size_t> taken(size);
  std::vector<std::uint32_t> match(size);
  std::int64_t last = 0;
  const auto advance = [&](std::uint32_t slot) {
    const occurrence_list list = in_slot(phrase.first_slot + slot);
    if (taken[slot] == list.size())
      return false;
    match[slot] = list[taken[slot]++];
    last = std::max(last, occurrences_[match[slot]].position);
    heads.emplace(occurrences_[match[slot]].position, slot);
    return true;
  };
  for (std::uint32_t slot = 0; slot < size; ++slot)
    advance(slot);
  for (bool goes_on = true; goes_on;) {
    limit_.step(size);
    const head first = heads.top();
    if (last - first.first <= longest)
      visit(match);
    heads.pop();
    goes_on = advance(first.second);
  }
}

}  // namespace troupe::highlighting
