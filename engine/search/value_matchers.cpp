#include "engine/search/value_matchers.hpp"

#include <algorithm>
#include <utility>

namespace troupe {
namespace {

/// Bits beat a sorted list once one in this many documents matches.
constexpr std::uint64_t bitset_rarity = 2048;

std::uint64_t distance(std::int64_t from, std::int64_t to) noexcept {
  return static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from);
}

}  // namespace

key_set::key_set(std::vector<key_range> ranges) {
  std::sort(ranges.begin(), ranges.end(),
            [](key_range left, key_range right) { return left.min < right.min; });
  for (const key_range next : ranges) {
    if (next.min > next.max)
      continue;
    if (!ranges_.empty() && (next.min <= ranges_.back().max || next.min - 1 == ranges_.back().max))
      ranges_.back().max = std::max(ranges_.back().max, next.max);
    else
      ranges_.push_back(next);
  }
}

const key_range* key_set::reaching(std::int64_t key) const noexcept {
  const auto found = std::partition_point(ranges_.begin(), ranges_.end(),
                                          [key](key_range range) { return range.max < key; });
  return found == ranges_.end() ? nullptr : &*found;
}

bool key_set::holds_any(const column_values& values) const noexcept {
  if (values.size() == 1 && ranges_.size() == 1) [[likely]]
    return distance(ranges_[0].min, values[0]) <= distance(ranges_[0].min, ranges_[0].max);
  for (std::size_t i = 0; i < values.size(); ++i)
    if (const key_range* range = reaching(values[i]); range != nullptr && range->min <= values[i])
      return true;
  return false;
}

key_set::overlap key_set::overlap_with(const value_bounds& bounds) const noexcept {
  const key_range* range = bounds.empty() ? nullptr : reaching(bounds.min);
  if (range == nullptr || range->min > bounds.max)
    return overlap::none;
  return bounds.one_each && range->min <= bounds.min && bounds.max <= range->max ? overlap::all
                                                                                 : overlap::some;
}

column_matcher::survey column_matcher::survey_zones(const column& values, const key_set& wanted,
                                                    std::uint64_t matches) noexcept {
  survey found{{{no_doc, 0}}, 0};
  std::uint64_t possible = 0;
  for (doc_id zone = 0; zone < values.zones().size(); ++zone) {
    const key_set::overlap overlap = wanted.overlap_with(values.zones()[zone].bounds());
    if (overlap == key_set::overlap::none)
      continue;
    const doc_range docs = docs_of_zone(zone, values.doc_count());
    found.traits.span = {std::min(found.traits.span.from, docs.from), docs.to};
    possible += docs.size();
    found.unsettled += overlap == key_set::overlap::some ? docs.size() : 0;
  }
  found.traits.matches = std::min(matches, possible);
  found.traits.work = found.unsettled / 4 + possible / 64;
  return found;
}

column_matcher::column_matcher(const column& values, key_set wanted, std::uint64_t matches,
                               float score)
    : column_matcher(survey_zones(values, wanted, matches), values, wanted, score) {}

column_matcher::column_matcher(const survey& zones, const column& values, key_set& wanted,
                               float score)
    : matcher(zones.traits, score),
      values_(values),
      wanted_(std::move(wanted)),
      unsettled_(zones.unsettled) {}

std::size_t column_matcher::next(doc_range& range, doc_id* docs) {
  return windows_.next(*this, range, docs);
}

std::size_t column_matcher::select(doc_batch docs, batch_place* places) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < docs.size(); ++i) {
    places[count] = static_cast<batch_place>(i);
    count += wanted_.holds_any(values_[docs[i]]) ? 1 : 0;
  }
  return count;
}

void column_matcher::mark_block(std::size_t block, std::uint64_t* bits) const noexcept {
  const column_header& header = values_.blocks()[block];
  const auto first = static_cast<doc_id>(block * block_size);
  const std::size_t size = std::min<std::size_t>(block_size, values_.doc_count() - first);
  const key_set::overlap overlap = wanted_.overlap_with(header.bounds());
  if (overlap != key_set::overlap::some)
    return set_bits(bits, 0, overlap == key_set::overlap::all ? size : 0);
  if (header.one_each != 0 && header.value_bits < 32 && wanted_.ranges().size() == 1) {
    const key_range range = wanted_.ranges().front();
    const auto excess = [&header](std::int64_t key) {
      return static_cast<std::uint32_t>(
          distance(header.min, std::clamp(key, header.min, header.max)));
    };
    return kernels::mark_between(values_.excess(header), size, excess(range.min), excess(range.max),
                                 bits);
  }
  for (doc_id place = 0; place < size; ++place)
    bits[place / 64] |= std::uint64_t{wanted_.holds_any(values_[first + place]) ? 1U : 0U}
                        << place % 64;
}

void column_matcher::fill(doc_range window, std::uint64_t* bits) {
  for (doc_range rest = window.within(traits().span); !rest.empty();) {
    const doc_id zone = rest.from / zone_size;
    const doc_range docs = rest.within(docs_of_zone(zone, values_.doc_count()));
    rest.from = docs.to;
    const key_set::overlap overlap = wanted_.overlap_with(values_.zones()[zone].bounds());
    if (overlap == key_set::overlap::all)
      set_bits(bits, docs.from - window.from, docs.to - window.from);
    if (overlap != key_set::overlap::some)
      continue;
    for (std::size_t block = docs.from / block_size; block * block_size < docs.to; ++block) {
      std::array<std::uint64_t, block_size / 64> marked{};
      mark_block(block, marked.data());
      for (std::size_t word = 0; word < marked.size(); ++word)
        if (const std::size_t doc = block * block_size + word * 64;
            doc >= docs.from && doc < docs.to)
          bits[(doc - window.from) / 64] |= marked[word];
    }
  }
}

gathered_matcher::gathered_matcher(list_source lists, matcher* prober, std::uint64_t matches,
                                   doc_id doc_count, float score, std::uint64_t work_per_match)
    : matcher({prober != nullptr ? prober->traits().span : doc_range{0, doc_count},
               std::min<std::uint64_t>(matches, doc_count), work_per_match * matches},
              score),
      lists_(std::move(lists)),
      prober_(prober),
      doc_count_(doc_count) {}

void gathered_matcher::gather() {
  if (std::exchange(gathered_, true))
    return;
  if (traits().matches * bitset_rarity >= doc_count_)
    many_.emplace(doc_count_);
  lists_([this](const postings& list, bool checked) {
    if (many_ && !checked && list.bitmap() != nullptr)
      return kernels::unite(many_->words(), list.bitmap());
    block_array<doc_id> docs;
    block_array<batch_place> places;
    for (std::size_t block = 0; block < list.block_count(); ++block) {
      list.read_docs(block, docs.data());
      std::size_t count = list.docs_in(block);
      if (checked) {
        count = prober_->select({docs.data(), count}, places.data());
        keep_places(docs.data(), places.data(), count);
      }
      if (many_)
        std::for_each_n(docs.begin(), count, [this](doc_id doc) { many_->insert(doc); });
      else
        few_.insert(few_.end(), docs.data(), docs.data() + count);
    }
  });
  std::sort(few_.begin(), few_.end());
  few_.erase(std::unique(few_.begin(), few_.end()), few_.end());
}

std::size_t gathered_matcher::next(doc_range& range, doc_id* docs) {
  gather();
  doc_range rest = range.within(traits().span);
  std::size_t count = 0;
  if (many_ && !rest.empty()) {
    count = next_in_bits(many_->words().data(), 0, rest, docs);
  } else {
    auto at = std::lower_bound(few_.begin(), few_.end(), rest.from);
    for (; at != few_.end() && *at < rest.to && count < block_size; ++at)
      docs[count++] = *at;
    rest.from = at == few_.end() ? rest.to : *at;
  }
  range.from = rest.empty() ? range.to : rest.from;
  return count;
}

std::size_t gathered_matcher::select(doc_batch docs, batch_place* places) {
  if (prober_ != nullptr && !(gathered_ && many_))
    return prober_->select(docs, places);
  gather();
  if (many_)
    return select_by_bit(docs, many_->words().data(), true, places);
  std::size_t count = 0;
  for (std::size_t i = 0; i < docs.size(); ++i) {
    places[count] = static_cast<batch_place>(i);
    count += std::binary_search(few_.begin(), few_.end(), docs[i]) ? 1 : 0;
  }
  return count;
}

void gathered_matcher::fill(doc_range window, std::uint64_t* bits) {
  gather();
  if (many_)
    kernels::unite({bits, window.size() / 64}, many_->words().data() + window.from / 64);
  else
    matcher::fill(window, bits);
}

}  // namespace troupe
