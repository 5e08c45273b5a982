#include "engine/phases/hit_merger.hpp"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/base/message.hpp"
#include "engine/mapping/number_key.hpp"
#include "engine/phases/hits_request.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_waiting_bytes = std::size_t{16} << 20;

/// The values of `sort_cell::coarse` for terms.
constexpr std::int64_t missing_before = -1;
constexpr std::int64_t term_present = 0;
constexpr std::int64_t missing_after = 1;

sort_cell directed(sort_cell cell, bool descending) noexcept {
  return descending ? sort_cell{~cell.coarse, ~cell.fine} : cell;
}

sort_cell cell_of(std::int64_t integer, bool descending) noexcept {
  return directed({double_key(static_cast<double>(integer)), integer}, descending);
}

sort_cell cell_of(double real, bool descending) noexcept {
  return directed({double_key(real), saturated_integer(real)}, descending);
}

sort_cell keep_term(std::int64_t presence, std::string_view term, std::string& terms) {
  const auto place = static_cast<std::int64_t>(terms.size() << 24 | term.size());
  terms += term;
  return {presence, place};
}

std::string_view term_of(sort_cell cell, const std::string& terms) noexcept {
  return {terms.data() + (cell.fine >> 24), static_cast<std::size_t>(cell.fine & 0xFF'FFFF)};
}

/// Results may come from other nodes, so their lengths are not taken on trust.
void expect_size(std::size_t size, std::size_t expected) {
  if (size != expected)
    throw error{errors::internal, "a shard sent {} values in place of {}", size, expected};
}

}  // namespace

error incompatible_sort(std::string_view field) {
  return {errors::illegal_argument,
          "Can't sort on field [{}]; the field has incompatible sort types: [STRING] and "
          "[NUMBER] across shards!",
          field};
}

hit_merger::hit_merger(const hits_request& request, std::size_t batch_size)
    : request_(&request), batch_size_(batch_size) {
  for (const sort_request& key : request.sort)
    keys_.push_back({key.descending, key.missing_first});
  if (keys_.empty())
    keys_.push_back({.descending = true, .missing_first = false});
  row_size_ = keys_.size() + (collapses() ? 1 : 0);
}

bool hit_merger::collapses() const noexcept {
  return !request_->collapse_field.empty();
}

void hit_merger::add(std::uint32_t shard, schema::QueryResult::Reader result) {
  total_ += result.getTotal();
  max_score_ = std::fmax(max_score_, result.getMaxScore());
  if (request_->window() == 0)
    return;
  if (waiting_.size() >= batch_size_ || waiting_bytes_ > max_waiting_bytes)
    reduce();
  const run& arrived = waiting_.emplace_back(read_run(shard, result));
  waiting_bytes_ += arrived.cells.size() * sizeof(sort_cell) + arrived.terms.size();
  raise_bar(arrived);
}

hit_merger::run hit_merger::read_run(std::uint32_t shard, schema::QueryResult::Reader result) {
  run read;
  if (result.getHitCount() == 0)
    return read;
  read.hits.resize(result.getHitCount());
  for (std::uint32_t rank = 0; rank < read.hits.size(); ++rank)
    read.hits[rank] = {shard, rank};
  read.cells.resize(read.hits.size() * row_size_);
  const auto values = result.getSortValues();
  expect_size(values.size(), keys_.size());
  for (unsigned key = 0; key < values.size(); ++key)
    read_key(key, values[key], read);
  if (collapses())
    read_terms(keys_.size(), result.getGroups(), read);
  return read;
}

void hit_merger::read_key(std::size_t key, schema::SortValues::Reader values, run& into) {
  key_order& order = keys_[key];
  if (order.by_terms && order.is_unsigned != values.isUnsignedKeys())
    throw error{errors::illegal_argument,
                "Can't do sort across indices, as a field has [unsigned_long] type in one index, "
                "and different type in another index!"};
  order.is_unsigned = values.isUnsignedKeys();
  if (order.by_terms.value_or(values.isTerms()) != values.isTerms())
    throw incompatible_sort(request_->sort.at(key).field);
  order.by_terms = values.isTerms();
  const auto read_numbers = [&](auto numbers) {
    expect_size(numbers.size(), into.hits.size());
    for (unsigned i = 0; i < numbers.size(); ++i)
      into.cells[i * row_size_ + key] = cell_of(numbers[i], order.descending);
  };
  if (values.isTerms())
    read_terms(key, values.getTerms(), into);
  else if (values.isReals())
    read_numbers(values.getReals());
  else
    read_numbers(order.is_unsigned ? values.getUnsignedKeys() : values.getIntegers());
}

void hit_merger::read_terms(std::size_t column, schema::Terms::Reader terms, run& into) const {
  const std::string_view bytes = as_view(terms.getBytes());
  const auto ends = terms.getEnds();
  const auto missing = terms.getMissing();
  expect_size(ends.size(), into.hits.size());
  expect_size(missing.size(), into.hits.size());
  const std::int64_t absent =
      column < keys_.size() && keys_[column].missing_first ? missing_before : missing_after;
  std::uint32_t start = 0;
  for (unsigned i = 0; i < ends.size(); start = ends[i++])
    into.cells[i * row_size_ + column] = keep_term(
        missing[i] ? absent : term_present, bytes.substr(start, ends[i] - start), into.terms);
}

void hit_merger::raise_bar(const run& arrived) {
  if (arrived.hits.empty() || keys_[0].by_terms == true)
    return;
  const std::size_t window = request_->window();
  if (collapses()) {
    // Two shards may hold the same groups, so only a full window from one shard proves a bar.
    const sort_cell last = *cells_of({&arrived, arrived.hits.size() - 1});
    if (arrived.hits.size() < window || bar().value_or(last) < last)
      return;
    leaders_.clear();
  }
  std::vector<sort_cell> merged(std::min(window, leaders_.size() + arrived.hits.size()));
  std::size_t old = 0;
  std::size_t fresh = 0;
  for (sort_cell& next : merged) {
    const bool take_old = fresh == arrived.cells.size() ||
                          (old < leaders_.size() && leaders_[old] < arrived.cells[fresh]);
    next = take_old ? leaders_[old++] : arrived.cells[std::exchange(fresh, fresh + row_size_)];
  }
  leaders_ = std::move(merged);
}

std::optional<sort_cell> hit_merger::bar() const noexcept {
  if (leaders_.empty() || leaders_.size() < request_->window())
    return std::nullopt;
  return leaders_.back();
}

std::optional<float> hit_merger::score_floor() const {
  const auto last = bar();
  if (!last || !request_->sort.empty())
    return std::nullopt;
  return static_cast<float>(double_of_key(directed(*last, true).coarse));
}

std::uint64_t hit_merger::left_to_count() const noexcept {
  const auto limit = request_->total_limit;
  if (!limit || total_ > *limit)
    return 0;
  // Even at the limit, one more match makes the total a lower bound.
  return limit == ranking::count_all ? *limit : std::max<std::uint64_t>(*limit - total_, 1);
}

std::optional<sort_cell> hit_merger::promise_of(schema::CanMatchResult::Reader shard) const {
  const auto best = shard.getBest();
  if (best.isReals() && best.getReals().size() == 1)
    return cell_of(best.getReals()[0], keys_[0].descending);
  if (best.isIntegers() && best.getIntegers().size() == 1)
    return cell_of(best.getIntegers()[0], keys_[0].descending);
  return std::nullopt;
}

bool hit_merger::needs(const std::optional<sort_cell>& promise) const noexcept {
  if (left_to_count() > 0 || request_->track_scores)
    return true;
  const auto last = bar();
  return !promise || !last || *promise <= *last;
}

const sort_cell* hit_merger::cells_of(row hit) const noexcept {
  return hit.in->cells.data() + hit.index * row_size_;
}

std::optional<std::string_view> hit_merger::group_of(row hit) const noexcept {
  const sort_cell group = cells_of(hit)[keys_.size()];
  if (group.coarse != term_present)
    return std::nullopt;
  return term_of(group, hit.in->terms);
}

bool hit_merger::sorts_before(row left, row right) const noexcept {
  const sort_cell* ours = cells_of(left);
  const sort_cell* theirs = cells_of(right);
  for (const key_order& key : keys_) {
    if (ours->coarse != theirs->coarse)
      return ours->coarse < theirs->coarse;
    if (key.by_terms == true) {
      const int order = term_of(*ours, left.in->terms).compare(term_of(*theirs, right.in->terms));
      if (order != 0)
        return (order < 0) != key.descending;
    } else if (ours->fine != theirs->fine) {
      return ours->fine < theirs->fine;
    }
    ++ours;
    ++theirs;
  }
  return left.in->hits[left.index] < right.in->hits[right.index];
}

void hit_merger::append(row hit, run& into) const {
  into.hits.push_back(hit.in->hits[hit.index]);
  for (std::size_t column = 0; column < row_size_; ++column) {
    const sort_cell cell = cells_of(hit)[column];
    const bool is_term = column == keys_.size() || keys_[column].by_terms == true;
    into.cells.push_back(is_term ? keep_term(cell.coarse, term_of(cell, hit.in->terms), into.terms)
                                 : cell);
  }
}

/// Replaces the waiting runs by one that holds their best hits.
void hit_merger::reduce() {
  ++reduce_phases_;
  waiting_bytes_ = 0;
  if (waiting_.size() == 1)
    return;
  std::vector<row> heads;
  std::size_t available = 0;
  for (const run& candidates : waiting_) {
    available += candidates.hits.size();
    if (!candidates.hits.empty())
      heads.push_back({&candidates, 0});
  }
  const auto sorts_after = [this](row left, row right) { return sorts_before(right, left); };
  std::ranges::make_heap(heads, sorts_after);

  run best;
  best.hits.reserve(std::min<std::size_t>(available, request_->window()));
  best.cells.reserve(best.hits.capacity() * row_size_);
  absl::flat_hash_set<std::optional<std::string_view>> groups;
  while (!heads.empty() && best.hits.size() < request_->window()) {
    std::ranges::pop_heap(heads, sorts_after);
    row& next = heads.back();
    if (!collapses() || groups.insert(group_of(next)).second)
      append(next, best);
    if (++next.index < next.in->hits.size())
      std::ranges::push_heap(heads, sorts_after);
    else
      heads.pop_back();
  }
  waiting_.clear();
  waiting_.push_back(std::move(best));
}

merged_hits hit_merger::finish() && {
  reduce();
  merged_hits page;
  const run& best = waiting_.front();
  for (std::size_t index = request_->from; index < best.hits.size(); ++index) {
    page.winners.push_back(best.hits[index]);
    if (collapses())
      page.groups.emplace_back(group_of({&best, index}));
  }
  if (const auto limit = request_->total_limit)
    page.total = total_hits{std::min(total_, *limit), total_ > *limit};
  page.max_score = max_score_;
  page.reduce_phases = reduce_phases_;
  return page;
}

}  // namespace troupe
