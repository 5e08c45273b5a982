#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "engine/index/doc_bitset.hpp"
#include "engine/index/format/bit_packing.hpp"
#include "engine/index/format/section.hpp"
#include "schema/segment.capnp.h"

// A column gives each document any number of 64-bit values, in ascending order.
//
//   column := block* (header of each block) (header of each zone)
//   block  := [running count of values, for each document] (each value less the block's least)
//
// The counts are left out where each document has one value.
namespace troupe {

/// A zone is a run of blocks with one summary, so that searches can pass over it whole.
inline constexpr doc_id zone_size = 4096;

[[nodiscard]] inline doc_range docs_of_zone(doc_id zone, doc_id doc_count) noexcept {
  return {zone * zone_size, std::min((zone + 1) * zone_size, doc_count)};
}

/// What is known of a run of documents without reading their values.
struct value_bounds {
  std::int64_t min = std::numeric_limits<std::int64_t>::max();
  std::int64_t max = std::numeric_limits<std::int64_t>::min();
  /// Whether each document has exactly one value.
  bool one_each = true;

  [[nodiscard]] bool empty() const noexcept { return min > max; }
  void include(const value_bounds& other) noexcept {
    min = std::min(min, other.min);
    max = std::max(max, other.max);
    one_each = one_each && other.one_each;
  }
};

struct column_header {
  std::int64_t min;
  std::int64_t max;
  std::uint64_t offset : 48;
  std::uint64_t value_bits : 7;
  std::uint64_t count_bits : 8;
  std::uint64_t one_each : 1;

  [[nodiscard]] value_bounds bounds() const noexcept { return {min, max, one_each != 0}; }
};
static_assert(sizeof(column_header) == 24);

/// One document's values.
class column_values {
public:
  column_values(packed_numbers excess, std::int64_t min, std::uint32_t first,
                std::uint32_t end) noexcept
      : excess_(excess), min_(static_cast<std::uint64_t>(min)), first_(first), size_(end - first) {}

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
  [[nodiscard]] std::int64_t operator[](std::size_t index) const noexcept {
    return static_cast<std::int64_t>(min_ +
                                     (excess_.from(first_ + index) & low_bits(excess_.bits)));
  }

private:
  packed_numbers excess_;
  std::uint64_t min_;
  std::uint32_t first_;
  std::uint32_t size_;
};

/// Where a column lies, and its bounds. Holding one reads nothing from the file.
struct column_place {
  explicit column_place(schema::SegmentColumn::Reader place) noexcept
      : values(place.getValues()),
        headers(place.getHeaders()),
        value_count(place.getValueCount()),
        doc_count(place.getDocCount()),
        bounds{place.getMin(), place.getMax(), place.getOneEach()} {}

  std::uint64_t values;
  std::uint64_t headers;
  std::uint64_t value_count;
  doc_id doc_count;
  value_bounds bounds;
};

/// Reads a column. Cheap to make and to copy; borrows the segment.
class column {
public:
  column(const section_reader& section, const column_place& place);

  [[nodiscard]] doc_id doc_count() const noexcept { return doc_count_; }
  [[nodiscard]] std::span<const column_header> blocks() const noexcept { return blocks_; }
  [[nodiscard]] std::span<const column_header> zones() const noexcept { return zones_; }

  [[nodiscard]] column_values operator[](doc_id doc) const noexcept {
    const column_header& block = blocks_[doc / block_size];
    const auto place = static_cast<std::uint32_t>(doc % block_size);
    const char* data = values_ + block.offset;
    const auto value_bits = static_cast<unsigned>(block.value_bits);
    if (block.one_each != 0)
      return {{data, value_bits}, block.min, place, place + 1};
    const packed_numbers counts{data, static_cast<unsigned>(block.count_bits)};
    return {{data + packed_size(block_size, counts.bits), value_bits},
            block.min,
            counts.before(place),
            counts[place]};
  }

  /// The packed values of a block in which each document has one.
  [[nodiscard]] packed_numbers excess(const column_header& block) const noexcept {
    return {values_ + block.offset, static_cast<unsigned>(block.value_bits)};
  }

private:
  const char* values_;
  std::span<const column_header> blocks_;
  std::span<const column_header> zones_;
  doc_id doc_count_;
};

/// Writes a column, keeping only its headers in memory.
class column_writer {
public:
  column_writer(section_writer& out, doc_id doc_count);

  /// Documents come in ascending order, and so do a document's values.
  void add(doc_id doc, std::int64_t value) {
    while (doc / block_size > headers_.size())
      write_block();
    ++counts_[doc % block_size];
    values_.push_back(value);
  }

  void finish(schema::SegmentColumn::Builder place);

private:
  void write_block();

  section_writer& out_;
  doc_id doc_count_;
  std::uint64_t start_;
  std::uint64_t value_count_ = 0;
  std::array<std::uint32_t, block_size> counts_{};
  std::vector<std::int64_t> values_;
  std::vector<char> packed_;
  std::vector<column_header> headers_;
};

}  // namespace troupe
