#include "engine/search/top_rows.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/base/error.hpp"
#include "engine/search/nested_blocks.hpp"
#include "engine/search/set_matchers.hpp"
#include "engine/search/sort_derivation.hpp"

namespace troupe {
namespace {

constexpr error_kind illegal_state{"illegal_state_exception", 400};

bool is_ascending_doc(const sort_key& key) noexcept {
  return key.by == sort_key::source::doc && !key.descending;
}

/// Whether all of the segment's documents tie on `key`, as they do if none has the field.
bool is_constant(const sort_key& key, const sort_reader& reader) noexcept {
  return key.by == sort_key::source::field && !key.derived &&
         reader.bounds().best == reader.bounds().worst;
}

std::size_t count_ordered(std::span<const sort_key> keys, const sort_reader& first) noexcept {
  std::size_t count = is_constant(keys.front(), first) ? 1 : 0;
  while (count < keys.size() && keys[count].in_index_order)
    ++count;
  return count < keys.size() && is_ascending_doc(keys[count]) ? count + 1 : count;
}

bool precedes(std::span<const sort_rank> left, std::span<const sort_rank> right) noexcept {
  return std::lexicographical_compare(left.begin(), left.end(), right.begin(), right.end());
}

}  // namespace

top_rows::top_rows(const ranking& order, const live_segment& segment, doc_id base, matcher& source,
                   const sorted_hit* to_beat)
    : order_(order),
      segment_(segment),
      base_(base),
      source_(source),
      ties_by_doc_(order.sort.size() == 1 || is_ascending_doc(order.sort[1])),
      keeps_all_groups_(order.pages_through_groups()),
      changes_until_cut_(order.size),
      batch_ranks_(order.sort.size()),
      candidate_(order.sort.size() + 1) {
  keys_.reserve(order.sort.size());
  for (std::size_t i = 0; i < order.sort.size(); ++i) {
    const sort_reader& key = keys_.emplace_back(order.sort[i], segment.data(), base);
    needs_scores_ = needs_scores_ || key.needs_scores();
    if (!order.after.empty() && !keeps_all_groups_)
      after_.push_back(key.rank_of(order.after[i]));
    if (to_beat != nullptr)
      bottom_.push_back(key.rank_of(to_beat->values[i]));
  }
  ordered_keys_ = count_ordered(order.sort, first_key());
  if (to_beat != nullptr)
    bottom_.push_back(to_beat->doc);
  if (order.collapse != nullptr)
    group_field_ = segment.data().field(order.collapse->name);
  if (group_field_ != nullptr) {
    group_values_ = group_field_->values();
    group_ordinals_ = ordinals_of(*order.collapse, *group_field_);
  }
}

sort_rank top_rows::best_wanted(rank_bounds bounds, doc_range docs) const noexcept {
  if (after_.empty())
    return bounds.best;
  const bool may_tie = keys_.size() > 1 && docs.to > first_to_tie_with_cursor();
  const bool is_last = after_[0] == std::numeric_limits<sort_rank>::max();
  return std::max(bounds.best, may_tie || is_last ? after_[0] : after_[0] + 1);
}

bool top_rows::may_want(rank_bounds bounds, doc_range docs) const noexcept {
  const sort_rank best = best_wanted(bounds, docs);
  if (best > bounds.worst)
    return false;
  return bottom_.empty() || best < bottom_[0] ||
         (best == bottom_[0] && (!ties_by_doc_ || base_ + docs.from < bottom_.back()));
}

int top_rows::compare_ordered(doc_id doc, row other) const {
  // Nested documents lack the values of a sorted index, and lie just before their root.
  if (order_.sort[0].in_index_order && segment_.data().nested())
    doc = nested_blocks{segment_.data()}.holder_of(doc, root_level);
  for (std::size_t key = 0; key < ordered_keys_; ++key) {
    sort_rank rank = 0;
    keys_[key].read({&doc, 1}, nullptr, &rank);
    if (rank != other[key])
      return rank < other[key] ? -1 : 1;
  }
  return 0;
}

doc_id top_rows::first_after_cursor(doc_range range) const {
  const int least_sign = ordered_keys_ == keys_.size() ? 1 : 0;
  while (!after_.empty() && !range.empty()) {
    const doc_id middle = range.from + range.size() / 2;
    if (compare_ordered(middle, after_) < least_sign)
      range.from = middle + 1;
    else
      range.to = middle;
  }
  return range.from;
}

bool top_rows::is_past(doc_id doc) const {
  if (bottom_.empty())
    return false;
  const int sign = compare_ordered(doc, bottom_);
  return sign > 0 || (sign == 0 && ordered_keys_ == keys_.size() && base_ + doc > bottom_.back());
}

doc_id top_rows::first_to_tie_with_cursor() const noexcept {
  if (after_.size() < 2 || !ties_by_doc_)
    return 0;
  return static_cast<doc_id>(std::clamp<sort_rank>(after_[1], base_, no_doc) - base_);
}

float top_rows::threshold(doc_id from) const noexcept {
  const float floor = order_.score_floor.value_or(0);
  if (bottom_.empty())
    return floor;
  const bool loses_ties = ties_by_doc_ && base_ + from > bottom_.back();
  return std::max(floor, first_key().score_of(bottom_[0] - (loses_ties ? 1 : 0)));
}

void top_rows::offer(doc_batch docs, const float* scores) {
  candidate_batch found{docs};
  block_array<batch_place> places;
  block_array<float> own_scores;
  if (scores == nullptr && first_key().needs_scores()) {
    source_.score(docs, places.data(), own_scores.data());
    scores = own_scores.data();
  }

  // The first key rules out most documents before the others are read.
  sort_rank* first = batch_ranks_[0].data();
  first_key().read(docs, scores, first);
  const sort_rank least = after_.empty() ? std::numeric_limits<sort_rank>::min() : after_[0];
  const sort_rank greatest = bottom_.empty() ? std::numeric_limits<sort_rank>::max() : bottom_[0];
  const doc_bitset* hidden = segment_.hidden();
  std::size_t count = 0;
  for (std::size_t i = 0; i < docs.size(); ++i) {
    places[count] = static_cast<batch_place>(i);
    count += first[i] <= greatest && first[i] >= least ? 1 : 0;
  }
  if (hidden != nullptr)
    count = static_cast<std::size_t>(
        std::remove_if(places.data(), places.data() + count,
                       [&](batch_place place) { return hidden->contains(docs[place]); }) -
        places.data());
  if (count == 0)
    return;
  found.keep(places.data(), count);
  keep_places(first, places.data(), count);

  if (needs_scores_ && keys_.size() > 1)
    source_.score(found.batch(), places.data(), own_scores.data());
  for (std::size_t key = 1; key < keys_.size(); ++key)
    keys_[key].read(found.batch(), own_scores.data(), batch_ranks_[key].data());
  // The better end first: in a column that follows the documents' order, that raises the bar once.
  const bool backwards = first[count - 1] < first[0];
  for (std::size_t step = 0; step < count; ++step) {
    const std::size_t i = backwards ? count - 1 - step : step;
    for (std::size_t key = 0; key < keys_.size(); ++key)
      candidate_[key] = batch_ranks_[key][i];
    candidate_.back() = base_ + found.docs[i];
    if ((bottom_.empty() || precedes(candidate_, bottom_)) && is_after_cursor(candidate_))
      add(candidate_);
  }
}

bool top_rows::is_after_cursor(row hit) const noexcept {
  return after_.empty() || precedes(after_, hit.first(keys_.size()));
}

top_rows::group_key top_rows::group_of(row hit) const {
  if (!group_values_)
    return std::nullopt;
  const column_values values = (*group_values_)[static_cast<doc_id>(hit.back()) - base_];
  group_key group;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] < group_ordinals_.min || values[i] > group_ordinals_.max)
      continue;
    if (group)
      throw error{illegal_state, "failed to collapse {}, the collapse field must be single valued",
                  hit.back()};
    group = values[i];
  }
  return group;
}

sort_value top_rows::group_value(group_key group) const {
  if (!group)
    return {};
  if (group_field_->layout().column == column_kind::numbers)
    return *group;
  term_cursor terms = group_field_->terms();
  terms.seek_ordinal(static_cast<std::uint32_t>(*group));
  return std::string{terms.term().substr(order_.collapse->term_prefix.size())};
}

void top_rows::add(row hit) {
  std::size_t index = row_count();
  if (order_.collapse != nullptr)
    index = row_of_group_.try_emplace(group_of(hit), index).first->second;
  if (index == row_count())
    rows_.insert(rows_.end(), hit.begin(), hit.end());
  else if (precedes(hit, row_at(index)))
    std::copy(hit.begin(), hit.end(), rows_.data() + index * width());
  else
    return;
  if (changes_until_cut_ > 1)
    --changes_until_cut_;
  else if (row_count() >= order_.size && !keeps_all_groups_)
    cut_back();
}

void top_rows::cut_back() {
  std::vector<std::uint32_t> best(row_count());
  std::iota(best.begin(), best.end(), 0);
  const auto last = best.begin() + order_.size - 1;
  std::nth_element(best.begin(), last, best.end(), [this](std::uint32_t left, std::uint32_t right) {
    return precedes(row_at(left), row_at(right));
  });
  bottom_.assign(row_at(*last).begin(), row_at(*last).end());

  std::size_t kept = 0;
  row_of_group_.clear();
  for (std::size_t index = 0; index < best.size(); ++index) {
    if (precedes(bottom_, row_at(index)))
      continue;
    if (order_.collapse != nullptr)
      row_of_group_.emplace(group_of(row_at(index)), kept);
    std::copy_n(rows_.data() + index * width(), width(), rows_.data() + kept++ * width());
  }
  rows_.resize(kept * width());
  changes_until_cut_ = order_.size;
}

std::vector<sorted_hit> top_rows::finish() {
  std::vector<std::uint32_t> best(row_count());
  std::iota(best.begin(), best.end(), 0);
  std::sort(best.begin(), best.end(), [this](std::uint32_t left, std::uint32_t right) {
    return precedes(row_at(left), row_at(right));
  });
  if (!keeps_all_groups_ && best.size() > order_.size)
    best.resize(order_.size);
  std::vector<sorted_hit> hits;
  hits.reserve(best.size());
  for (const std::uint32_t index : best) {
    const row found = row_at(index);
    sorted_hit& hit = hits.emplace_back();
    hit.doc = static_cast<doc_id>(found.back());
    hit.values.reserve(keys_.size());
    for (std::size_t key = 0; key < keys_.size(); ++key)
      hit.values.push_back(keys_[key].value_of(found[key]));
    hit.group = group_value(group_of(found));
  }
  return hits;
}

}  // namespace troupe
