#include "engine/index/format/column.hpp"

#include <numeric>

namespace troupe {
namespace {

constexpr std::size_t blocks_per_zone = zone_size / block_size;

std::size_t block_count(doc_id doc_count) noexcept {
  return (doc_count + block_size - 1) / block_size;
}

std::size_t zone_count(doc_id doc_count) noexcept {
  return (doc_count + zone_size - 1) / zone_size;
}

value_bounds combined(std::span<const column_header> headers) noexcept {
  value_bounds bounds;
  for (const column_header& header : headers)
    bounds.include(header.bounds());
  return bounds;
}

}  // namespace

column::column(const section_reader& section, const column_place& place)
    : values_(section.read(place.values, place.headers - place.values).data()),
      doc_count_(place.doc_count) {
  const std::size_t blocks = block_count(doc_count_);
  const auto headers = section.array<column_header>(place.headers, blocks + zone_count(doc_count_));
  blocks_ = headers.first(blocks);
  zones_ = headers.subspan(blocks);
}

column_writer::column_writer(section_writer& out, doc_id doc_count)
    : out_(out), doc_count_(doc_count), start_(out.size()) {}

void column_writer::write_block() {
  const value_bounds none;
  column_header header{none.min, none.max, out_.size() - start_, 0, 0, 0};
  if (!values_.empty()) {
    const auto [min, max] = std::minmax_element(values_.begin(), values_.end());
    header.min = *min;
    header.max = *max;
    const auto excess = [&header](std::int64_t value) {
      return static_cast<std::uint64_t>(value) - static_cast<std::uint64_t>(header.min);
    };
    for (std::int64_t& value : values_)
      value = static_cast<std::int64_t>(excess(value));
    const std::size_t docs = std::min(block_size, doc_count_ - headers_.size() * block_size);
    const bool one_each = std::all_of(counts_.begin(), counts_.begin() + docs,
                                      [](std::uint32_t count) { return count == 1; });
    header.one_each = one_each ? 1 : 0;
    header.count_bits = one_each ? 0 : bits_for(values_.size());
    header.value_bits = bits_for(excess(header.max));

    std::partial_sum(counts_.begin(), counts_.end(), counts_.begin());
    packed_.resize((block_size + values_.size() + 1) * sizeof(std::int64_t));
    char* end = pack(counts_.data(), block_size, header.count_bits, packed_.data());
    end = pack(values_.data(), values_.size(), header.value_bits, end);
    out_.append({packed_.data(), end});
    value_count_ += values_.size();
    values_.clear();
    counts_.fill(0);
  }
  headers_.push_back(header);
}

void column_writer::finish(schema::SegmentColumn::Builder place) {
  const std::size_t blocks = block_count(doc_count_);
  while (headers_.size() < blocks)
    write_block();
  for (std::size_t first = 0; first < blocks; first += blocks_per_zone) {
    const value_bounds zone =
        combined(std::span{headers_}.subspan(first, std::min(blocks_per_zone, blocks - first)));
    headers_.push_back({zone.min, zone.max, 0, 0, 0, zone.one_each ? 1U : 0U});
  }
  const value_bounds whole = combined(std::span{headers_}.subspan(blocks));
  place.setDocCount(doc_count_);
  place.setValues(start_);
  place.setHeaders(out_.append_aligned<column_header>(headers_));
  place.setValueCount(value_count_);
  place.setMin(whole.min);
  place.setMax(whole.max);
  place.setOneEach(whole.one_each);
}

}  // namespace troupe
