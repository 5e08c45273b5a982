#include "engine/index/format/postings_writer.hpp"

#include <limits>

#include "engine/base/error.hpp"

namespace troupe {
namespace {

/// A term gets a bitmap if it is in one of this many documents. Words earn it sooner than keywords,
/// because scoring probes them more.
constexpr std::size_t bitmap_rarity_with_frequencies = 32;
constexpr std::size_t bitmap_rarity = 16;

/// The widths in a block's header have five bits.
constexpr std::uint64_t max_packed_number = std::numeric_limits<std::int32_t>::max();

std::uint32_t narrowed(std::uint64_t number) {
  if (number > max_packed_number)
    throw error{errors::illegal_argument, "a term occurs too often to fit in one segment"};
  return static_cast<std::uint32_t>(number);
}

}  // namespace

postings_writer::postings_writer(section_writer& out, postings_detail detail, doc_id segment_docs,
                                 std::span<const std::uint8_t> norms, float reference_length)
    : out_(out),
      detail_(detail),
      segment_docs_(segment_docs),
      norms_(norms),
      factors_(make_norm_factors({}, reference_length)) {}

void postings_writer::begin(std::size_t expected_docs) {
  const std::size_t rarity =
      detail_ >= postings_detail::frequencies ? bitmap_rarity_with_frequencies : bitmap_rarity;
  place_ = {out_.size(), 0, 0,
            expected_docs > block_size && expected_docs * rarity >= segment_docs_};
  last_docs_.clear();
  headers_.clear();
  if (place_.has_bitmap)
    bitmap_.assign(words_for(segment_docs_), 0);
}

const doc_id* postings_writer::lone_document() const noexcept {
  const bool lone =
      pending_ == 1 && headers_.empty() && detail_ == postings_detail::documents && norms_.empty();
  return lone ? docs_.data() : nullptr;
}

void postings_writer::discard() noexcept {
  pending_ = position_count_ = 0;
}

void postings_writer::bound_scores(postings_header& header) const noexcept {
  float impact = 0;
  std::uint8_t least_norm = std::numeric_limits<std::uint8_t>::max();
  for (std::size_t i = 0; i < pending_; ++i) {
    const std::uint8_t norm = norms_.empty() ? omitted_norm : norms_[docs_[i]];
    impact = std::max(impact, static_cast<float>(frequencies_[i]) * factors_[norm]);
    least_norm = std::min(least_norm, norm);
  }
  header.level = level_of(impact);
  header.least_norm = least_norm;
}

void postings_writer::write_block() {
  postings_header header{narrowed(out_.size() - place_.offset), 0, 0, 0, 0, 0, 0};
  bound_scores(header);
  const doc_id last = docs_[pending_ - 1];
  const doc_id from = last_docs_.empty() ? 0 : last_docs_.back() + 1;
  if (place_.has_bitmap) {
    for (std::size_t i = 0; i < pending_; ++i)
      set_bit(bitmap_.data(), docs_[i]);
    header.only_in_bitmap = last - from < crowded_block_span ? 1 : 0;
  }
  std::uint32_t total = 0;
  for (std::size_t i = 0; i < pending_; ++i) {
    docs_[i] = last - static_cast<doc_id>(pending_ - 1 - i) - docs_[i];
    frequencies_[i] = total += frequencies_[i] - 1;
  }
  header.doc_bits = header.only_in_bitmap != 0 ? 0 : bits_for(docs_.front());
  header.frequency_bits = bits_for(narrowed(position_count_ - pending_));
  const std::size_t positions = detail_ == postings_detail::positions ? position_count_ : 0;
  std::uint32_t any_position = 0;
  for (std::size_t i = 0; i < positions; ++i)
    any_position |= positions_[i];
  header.position_bits = bits_for(narrowed(any_position));

  packed_.resize(std::max(packed_.size(), (2 * block_size + positions + 2) * sizeof(doc_id)));
  char* end = pack(docs_.data(), pending_, header.doc_bits, packed_.data());
  end = pack(frequencies_.data(), pending_, header.frequency_bits, end);
  end = pack(positions_.data(), positions, header.position_bits, end);
  out_.append({packed_.data(), end});
  last_docs_.push_back(last);
  headers_.push_back(header);
  place_.doc_count += static_cast<doc_id>(pending_);
  discard();
}

void postings_writer::write_bitmap() {
  out_.append_aligned<std::uint64_t>(bitmap_);
  if (detail_ < postings_detail::frequencies)
    return;
  std::vector<std::uint32_t> ranks;
  std::uint32_t rank = 0;
  for (std::size_t word = 0; word < bitmap_.size(); ++word) {
    if (word * 64 % bits_per_rank == 0)
      ranks.push_back(rank);
    rank += static_cast<std::uint32_t>(std::popcount(bitmap_[word]));
  }
  out_.append(bytes_of<std::uint32_t>(ranks));
}

postings_place postings_writer::finish() {
  if (pending_ > 0)
    write_block();
  if (headers_.empty())
    return {};
  if (place_.has_bitmap)
    write_bitmap();
  impact_level level = 0;
  for (const postings_header& header : headers_)
    level = std::max(level, header.level);
  out_.append(bytes_of<doc_id>(last_docs_));
  out_.append(bytes_of<postings_header>(headers_));
  out_.append(bytes_of<impact_level>({&level, 1}));
  place_.size = narrowed(out_.size() - place_.offset);
  return place_;
}

}  // namespace troupe
