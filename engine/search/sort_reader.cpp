#include "engine/search/sort_reader.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "engine/search/searcher.hpp"
#include "engine/search/sort_derivation.hpp"

namespace troupe {
namespace {

bool is_absent(const sort_value& value) noexcept {
  return std::holds_alternative<std::monostate>(value);
}

/// Orders as the score does, even for the negative one that a client may page from.
std::int32_t flip_if_negative(std::int32_t bits) noexcept {
  return bits ^ (bits >> 31 & std::numeric_limits<std::int32_t>::max());
}

std::int64_t score_bits(float score) noexcept {
  return flip_if_negative(std::bit_cast<std::int32_t>(score + 0.0F));
}

}  // namespace

sort_reader::sort_reader(const sort_key& key, const segment& data, doc_id base)
    : key_(key),
      base_(base),
      field_(key.by == sort_key::source::field ? data.field(key.field->name) : nullptr),
      by_terms_(key.by == sort_key::source::field &&
                key.field->layout.column == column_kind::ordinals),
      flip_(key.descending ? -1 : 0) {
  if (field_ != nullptr)
    values_ = field_->values();
  if (field_ != nullptr && key.derived)
    derived_ = std::make_unique<derived_reader>(*key.field, *key.derived, data, *field_);
  if (key.by == sort_key::source::field)
    missing_ = rank_of(key.missing);
}

sort_reader::sort_reader(sort_reader&& other) noexcept = default;
sort_reader::~sort_reader() = default;

const column* sort_reader::values() const noexcept {
  return values_ && !(derived_ && key_.derived->nested) ? &*values_ : nullptr;
}

const field_reader* sort_reader::nearest_first() const noexcept {
  return values() != nullptr && derived_ && key_.derived->distance && !key_.descending ? field_
                                                                                       : nullptr;
}

void sort_reader::read(doc_batch docs, const float* scores, sort_rank* out) const {
  if (derived_) {
    for (std::size_t i = 0; i < docs.size(); ++i) {
      const std::optional<std::int64_t> value = derived_->value_of(docs[i]);
      out[i] = value ? rank_of_stored(*value) : missing_;
    }
  } else if (values_) {
    const column values = *values_;
    for (std::size_t i = 0; i < docs.size(); ++i) {
      const column_values own = values[docs[i]];
      out[i] = own.empty() ? missing_ : rank_of_stored(own[key_.use_greatest ? own.size() - 1 : 0]);
    }
  } else if (needs_scores()) {
    for (std::size_t i = 0; i < docs.size(); ++i)
      out[i] = score_bits(scores[i]) ^ flip_;
  } else if (key_.by == sort_key::source::doc) {
    for (std::size_t i = 0; i < docs.size(); ++i)
      out[i] = (base_ + docs[i]) ^ flip_;
  } else {
    std::fill_n(out, docs.size(), missing_);
  }
}

rank_bounds sort_reader::bounds(const value_bounds& of) const noexcept {
  const value_bounds own = derived_ ? derived_->bounds(of) : of;
  if (own.empty())
    return {missing_, missing_};
  const sort_rank low = rank_of_stored(own.min);
  const sort_rank high = rank_of_stored(own.max);
  const sort_rank other = own.one_each ? low : missing_;
  return {std::min({low, high, other}), std::max({low, high, other})};
}

rank_bounds sort_reader::bounds() const noexcept {
  return bounds(field_ != nullptr ? field_->summary_of_values().bounds : value_bounds{});
}

sort_rank sort_reader::rank_of_term(const std::string& term) const {
  std::int64_t ordinal = 0;
  if (field_ != nullptr) {
    term_cursor terms = field_->terms();
    if (terms.find(key_.field->term_prefix + term))
      return rank_of_stored(terms.ordinal());
    ordinal = terms.ordinal();
  }
  const auto* missing = std::get_if<std::string>(&key_.missing);
  const int side = missing == nullptr ? -1 : std::clamp(term.compare(*missing), -1, 1);
  return (ordinal * ranks_per_term + 1 + side) ^ flip_;
}

sort_rank sort_reader::rank_of(const sort_value& value) const {
  if (const auto* number = std::get_if<std::int64_t>(&value))
    return *number ^ flip_;
  if (const auto* score = std::get_if<float>(&value))
    return score_bits(*score) ^ flip_;
  if (const auto* term = std::get_if<std::string>(&value))
    return rank_of_term(*term);
  return key_.missing_first ? std::numeric_limits<sort_rank>::min()
                            : std::numeric_limits<sort_rank>::max();
}

float sort_reader::score_of(sort_rank rank) const noexcept {
  return std::bit_cast<float>(flip_if_negative(static_cast<std::int32_t>(rank ^ flip_)));
}

sort_value sort_reader::value_of(sort_rank rank) const {
  if (needs_scores())
    return score_of(rank);
  if (!by_terms_)
    return rank ^ flip_;
  if (rank == missing_)
    return key_.missing;
  term_cursor terms = field_->terms();
  terms.seek_ordinal(static_cast<std::uint32_t>((rank ^ flip_) / ranks_per_term));
  return std::string{terms.term().substr(key_.field->term_prefix.size())};
}

int compare(const sort_value& left, const sort_value& right, const sort_key& key) {
  if (left == right)
    return 0;
  if (is_absent(left) || is_absent(right))
    return is_absent(left) == key.missing_first ? -1 : 1;
  return (left < right) != key.descending ? -1 : 1;
}

std::optional<sort_value> best_possible(const view& documents, const sort_key& key) {
  std::optional<sort_value> best;
  for (const live_segment& each : documents.segments()) {
    const sort_reader reader{key, each.data(), 0};
    sort_value own = reader.value_of(reader.bounds().best);
    if (!best || compare(own, *best, key) < 0)
      best = std::move(own);
  }
  return best;
}

}  // namespace troupe
