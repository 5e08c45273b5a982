#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "engine/index/format/column.hpp"
#include "engine/index/format/number_index.hpp"
#include "engine/index/format/postings.hpp"
#include "engine/index/format/term_dictionary.hpp"
#include "engine/mapping/field_mapping.hpp"
#include "schema/segment.capnp.h"

namespace troupe {

/// A field's norms: a byte for each document, a column if few have the field, or none.
class norm_reader {
public:
  norm_reader() = default;
  explicit norm_reader(const std::uint8_t* bytes) noexcept : bytes_(bytes) {}
  explicit norm_reader(const column& sparse) noexcept : sparse_(sparse) {}

  [[nodiscard]] std::uint8_t operator[](doc_id doc) const noexcept {
    if (bytes_ != nullptr) [[likely]]
      return bytes_[doc];
    if (!sparse_)
      return omitted_norm;
    const column_values values = (*sparse_)[doc];
    return values.empty() ? 0 : static_cast<std::uint8_t>(values[0]);
  }

private:
  const std::uint8_t* bytes_ = nullptr;
  std::optional<column> sparse_;
};

/// The norms that a field's impact levels were computed from.
struct norm_summary {
  float reference_length = 1;
  std::uint8_t least = omitted_norm;
  std::uint8_t greatest = omitted_norm;
};

/// One field of a segment. A method for a part needs the layout to have that part.
class field_reader {
public:
  field_reader(const checked_file& file, schema::SegmentField::Reader field, doc_id segment_docs);

  [[nodiscard]] std::string_view name() const noexcept { return name_; }
  [[nodiscard]] const field_layout& layout() const noexcept { return layout_; }
  [[nodiscard]] doc_id docs_with_terms() const noexcept { return docs_with_terms_; }
  /// The sum of its terms' document frequencies.
  [[nodiscard]] std::uint64_t posting_count() const noexcept { return posting_count_; }
  [[nodiscard]] std::uint64_t token_count() const noexcept { return token_count_; }

  /// The documents that have a value, or nothing if all have.
  [[nodiscard]] std::optional<postings> present() const;

  [[nodiscard]] term_cursor terms() const { return {section_, terms_}; }
  /// Begins to fetch the two ends of a list, which are read first.
  void prefetch(const postings_place& place) const noexcept {
    section_.prefetch(place.offset);
    section_.prefetch(place.offset + place.size);
  }
  [[nodiscard]] postings list(const postings_place& place) const {
    return {section_, place, layout_.postings, segment_docs_};
  }
  /// False only if no term has this hash.
  [[nodiscard]] bool may_hold(std::uint64_t hash) const;
  void prefetch_filter(std::uint64_t hash) const noexcept;

  [[nodiscard]] norm_reader norms() const;
  [[nodiscard]] const norm_summary& summary_of_norms() const noexcept { return norm_summary_; }

  [[nodiscard]] column values() const { return {section_, column_}; }
  [[nodiscard]] const column_place& summary_of_values() const noexcept { return column_; }

  [[nodiscard]] std::span<const number_bucket> buckets() const {
    return section_.array<number_bucket>(buckets_.getOffset(), buckets_.getCount());
  }
  [[nodiscard]] postings list(const number_bucket& bucket) const {
    return {section_, bucket.list(), postings_detail::documents, segment_docs_};
  }

private:
  [[nodiscard]] std::uint64_t filter_offset(std::uint64_t hash) const noexcept;

  std::string_view name_;
  section_reader section_;
  field_layout layout_;
  doc_id segment_docs_;
  doc_id docs_with_terms_;
  std::uint64_t posting_count_;
  std::uint64_t token_count_;
  schema::SegmentPostings::Reader present_;
  terms_place terms_;
  schema::SegmentTable::Reader filter_;
  norm_summary norm_summary_;
  std::uint64_t norm_bytes_ = 0;
  std::optional<column_place> sparse_norms_;
  column_place column_;
  schema::SegmentTable::Reader buckets_;
};

}  // namespace troupe
