#include "engine/search/bm25.hpp"

#include <algorithm>
#include <cmath>

#include "engine/search/score_kernels.hpp"

namespace troupe {
namespace {

/// Far more than the rounding of the few operations between an impact and its level or its score.
constexpr float rounding_margin = 1e-5F;

/// Over more blocks than this, the best is about as good as the whole list's.
constexpr std::size_t most_blocks_examined = 8;

float stretch_of(const norm_factors& factors, const norm_summary& norms) noexcept {
  // A ratio of two linear functions of the length is greatest at one of its ends.
  const auto ratio = [&](std::uint8_t norm) {
    return factors[norm] /
           norm_factor(static_cast<float>(decode_norm(norm)), {}, norms.reference_length);
  };
  return std::max(ratio(norms.least), ratio(norms.greatest)) * (1 + rounding_margin);
}

}  // namespace

bm25_field::bm25_field(bm25_parameters parameters, std::uint64_t doc_count,
                       std::uint64_t token_count) noexcept
    : k1_(parameters.k1),
      doc_count_(doc_count),
      factors_(make_norm_factors(parameters, static_cast<float>(static_cast<double>(token_count) /
                                                                static_cast<double>(doc_count)))) {}

float bm25_field::idf(std::uint64_t doc_frequency) const noexcept {
  const auto with_term = static_cast<double>(doc_frequency);
  return static_cast<float>(
      std::log(1 + (static_cast<double>(doc_count_) - with_term + 0.5) / (with_term + 0.5)));
}

bm25_scorer::bm25_scorer(const bm25_field& field, float weight, const field_reader& reader)
    : factors_(field.factors()),
      weight_(weight),
      norms_(reader.norms()),
      stretch_(stretch_of(factors_, reader.summary_of_norms())) {}

float bm25_scorer::best_impact(postings_header block) const noexcept {
  // Exact where it can be, so that a block of hits that would only tie is passed over.
  if (block.frequency_bits == 0)
    return factors_[block.least_norm];
  return greatest_impact(block.level) * stretch_;
}

float bm25_scorer::best_score(const postings& list) const noexcept {
  return score_of(greatest_impact(list.level()) * stretch_);
}

float bm25_scorer::best_score_in(postings_cursor& cursor, doc_range range) const noexcept {
  const postings& list = cursor.list();
  const std::size_t first = cursor.seek(range.from);
  const std::size_t far = first + most_blocks_examined;
  if (far < list.block_count() && list.last_doc(far) < range.to)
    return best_score(list);
  float impact = 0;
  for (std::size_t block = first; block < list.block_count(); ++block) {
    impact = std::max(impact, best_impact(list.header(block)));
    if (list.last_doc(block) + 1 >= range.to)
      break;
  }
  return std::min(score_of(impact), best_score(list));
}

void bm25_scorer::aim_for(float least) noexcept {
  if (least == least_)
    return;
  least_ = least;
  const float safe = least - weight_ * rounding_margin;
  if (safe >= weight_) {
    least_level_ = least > weight_ ? top_impact_level + 1 : 0;
    least_impact_ = 0;
    return;
  }
  least_impact_ = std::max(safe, 0.0F) / (weight_ - safe);
  least_level_ = level_of(least_impact_ / stretch_);
}

doc_range bm25_scorer::promising(postings_cursor& cursor, doc_range range, float least) noexcept {
  aim_for(least);
  const postings& list = cursor.list();
  if (list.level() < least_level_)
    return {};
  const std::size_t blocks = list.block_count();
  for (std::size_t block = cursor.seek(range.from); block < blocks; ++block) {
    const postings_header header = list.header(block);
    if (header.level >= least_level_ && score_of(best_impact(header)) >= least)
      return range.within(cursor.reach(block));
    if (list.last_doc(block) >= range.to)
      break;
  }
  return {};
}

std::size_t bm25_scorer::next_strong(postings_cursor& cursor, doc_range& range, float least,
                                     doc_id* docs, float* impacts, std::uint32_t* ranks) noexcept {
  doc_range stretch = promising(cursor, range, least);
  range.from = stretch.empty() ? range.to : stretch.to;
  if (stretch.empty())
    return 0;
  const postings_cursor::slice part = cursor.next(stretch);
  const doc_id* block_docs = cursor.docs(part).data() - part.first;
  block_array<std::uint32_t> frequencies;
  cursor.list().read_frequencies(part.block, frequencies.data());

  // Most postings fall short even with the block's best norm, and so need not have theirs read.
  const std::uint8_t best_norm = cursor.list().header(part.block).least_norm;
  const float needed = std::min(least_impact_ / factors_[best_norm], 1e9F);
  block_array<std::uint32_t> places;
  const std::size_t frequent = kernels::select_frequent(
      frequencies.data(), part.first, part.first + part.size,
      static_cast<std::uint32_t>(std::max(1.0F, std::ceil(needed))), places.data());

  const float least_impact = least_impact_;
  std::size_t count = 0;
  for (std::size_t i = 0; i < frequent; ++i) {
    const std::uint32_t place = places[i];
    const float own = impact(block_docs[place], frequencies[place]);
    docs[count] = block_docs[place];
    impacts[count] = own;
    places[count] = place;
    count += own >= least_impact ? 1 : 0;
  }
  if (ranks != nullptr)
    for (std::size_t i = 0; i < count; ++i)
      ranks[i] = static_cast<std::uint32_t>(part.block * block_size) + places[i];
  return count;
}

}  // namespace troupe
