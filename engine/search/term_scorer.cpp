#include "engine/search/term_scorer.hpp"

#include <algorithm>
#include <cmath>

#include "engine/search/score_kernels.hpp"

namespace troupe {
namespace {

/// Over more blocks than this, the best is about as good as the whole list's.
constexpr std::size_t most_blocks_examined = 8;

constexpr norm_factors all_ones = [] {
  norm_factors ones{};
  ones.fill(1);
  return ones;
}();

}  // namespace

term_scorer::term_scorer(const similarity& model, score_curve curve, const field_reader& reader)
    : term_scorer(model.factors(), model.kind() == similarity_kind::classic, curve, reader) {}

term_scorer::term_scorer(const norm_factors& factors, bool stretches_by_block, score_curve curve,
                         const field_reader& reader)
    : factors_(factors),
      curve_(curve),
      norms_(reader.norms()),
      reference_length_(reader.summary_of_norms().reference_length),
      stretches_by_block_(stretches_by_block),
      // A ratio of two linear functions of the length is greatest at one of its ends.
      stretch_(std::max(stretch_at(reader.summary_of_norms().least),
                        stretch_at(reader.summary_of_norms().greatest))) {}

term_scorer term_scorer::of_frequencies(const field_reader& reader) {
  return {all_ones, false, {score_curve::shape::linear, 1}, reader};
}

float term_scorer::stretch_at(std::uint8_t norm) const noexcept {
  if (stretches_by_block_)
    norm = std::max<std::uint8_t>(norm, 1);  // The classic factors are level below that.
  const float reference = norm_factor(static_cast<float>(decode_norm(norm)), {}, reference_length_);
  return factors_[norm] / reference * (1 + rounding_margin);
}

float term_scorer::best_impact(postings_header block) const noexcept {
  // Exact where it can be, so that a block of hits that would only tie is passed over.
  if (block.frequency_bits == 0)
    return factors_[block.least_norm];
  if (!stretches_by_block_) [[likely]]
    return greatest_impact(block.level) * stretch_;
  const auto most_occurrences = static_cast<float>(std::uint32_t{1} << block.frequency_bits);
  return std::min(greatest_impact(block.level) * stretch_at(block.least_norm),
                  most_occurrences * factors_[block.least_norm]);
}

float term_scorer::best_score(const postings& list) const noexcept {
  if (!stretches_by_block_)
    return curve_.at(greatest_impact(list.level()) * stretch_);
  float impact = 0;
  for (std::size_t block = 0; block < list.block_count(); ++block)
    impact = std::max(impact, best_impact(list.header(block)));
  return curve_.at(impact);
}

float term_scorer::best_score_in(postings_cursor& cursor, doc_range range,
                                 float ceiling) const noexcept {
  const postings& list = cursor.list();
  const std::size_t first = cursor.seek(range.from);
  const std::size_t far = first + most_blocks_examined;
  if (far < list.block_count() && list.last_doc(far) < range.to)
    return ceiling;
  float impact = 0;
  for (std::size_t block = first; block < list.block_count(); ++block) {
    impact = std::max(impact, best_impact(list.header(block)));
    if (list.last_doc(block) + 1 >= range.to)
      break;
  }
  return std::min(curve_.at(impact), ceiling);
}

void term_scorer::aim_for(float least) noexcept {
  if (least == least_)
    return;
  least_ = least;
  least_impact_ = curve_.impact_for(least);
  if (std::isfinite(least_impact_))
    least_level_ = level_of(std::min(least_impact_ / stretch_, 1e9F));
  else
    least_level_ = top_impact_level + 1;
}

doc_range term_scorer::promising(postings_cursor& cursor, doc_range range, float least) noexcept {
  aim_for(least);
  const postings& list = cursor.list();
  if (list.level() < least_level_)
    return {};
  const std::size_t blocks = list.block_count();
  for (std::size_t block = cursor.seek(range.from); block < blocks; ++block) {
    const postings_header header = list.header(block);
    if (header.level >= least_level_ && curve_.at(best_impact(header)) >= least)
      return range.within(cursor.reach(block));
    if (list.last_doc(block) >= range.to)
      break;
  }
  return {};
}

std::size_t term_scorer::next_strong(postings_cursor& cursor, doc_range& range, float least,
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
    const float own = static_cast<float>(frequencies[place]) * factors_[norms_[block_docs[place]]];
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
