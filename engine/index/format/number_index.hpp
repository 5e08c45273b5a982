#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>

#include "engine/index/format/postings.hpp"
#include "schema/segment.capnp.h"

// Splits a column's values into ascending buckets of about a thousand, each with the list of its
// documents. A frequent value has a bucket to itself. A range takes the buckets inside it whole and
// checks the two at its ends against the column, so it costs what it matches.
namespace troupe {

struct number_bucket {
  std::int64_t min;
  std::int64_t max;
  std::uint64_t offset : 63;
  std::uint64_t has_bitmap : 1;
  std::uint32_t size;
  doc_id doc_count;
  /// The sum of `doc_count` over the earlier buckets.
  std::uint64_t docs_before;

  [[nodiscard]] postings_place list() const noexcept {
    return {offset, size, doc_count, has_bitmap != 0};
  }
};
static_assert(sizeof(number_bucket) == 40);

using value_visitor = absl::FunctionRef<void(doc_id, std::int64_t)>;

/// Shows a visitor every value of a column, in order. Shows the same each time it is called.
using value_source = absl::FunctionRef<void(value_visitor)>;

void write_number_index(section_writer& out, doc_id segment_docs, std::uint64_t value_count,
                        value_source values, schema::SegmentTable::Builder place);

}  // namespace troupe
