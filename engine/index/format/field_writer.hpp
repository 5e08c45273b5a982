#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/index/format/number_index.hpp"
#include "engine/index/format/postings_writer.hpp"
#include "engine/index/format/term_dictionary.hpp"
#include "schema/segment.capnp.h"

namespace troupe {

/// Writes one field's section, for both new and merged segments. Call `write_present`, then the
/// term methods if the layout has postings, then `write_values` if it has a column.
class field_writer {
public:
  field_writer(section_writer& out, schema::SegmentField::Builder place, std::string_view name,
               const field_layout& layout, doc_id segment_docs);

  /// The documents that have a value. There must be one.
  void write_present(const doc_bitset& docs);

  /// `norms` has a byte for each document if the layout has norms. Else it is empty.
  void begin_terms(std::vector<std::uint8_t> norms);
  /// Terms come in ascending order.
  void begin_term(std::size_t expected_docs) { lists_->begin(expected_docs); }
  /// See `postings_writer::add`.
  std::uint32_t* add_posting(doc_id doc, std::uint32_t frequency) {
    docs_with_terms_.insert(doc);
    ++posting_count_;
    token_count_ += frequency;
    return lists_->add(doc, frequency);
  }
  /// Returns the term's ordinal, or nothing if it got no posting and so was left out.
  std::optional<std::uint32_t> end_term(std::string_view term);
  void end_terms();

  void write_values(value_source values);

private:
  float write_norms();

  section_writer& out_;
  schema::SegmentField::Builder place_;
  field_layout layout_;
  doc_id segment_docs_;
  std::vector<std::uint8_t> norms_;
  std::optional<postings_writer> lists_;
  term_dictionary_writer dictionary_;
  std::vector<std::uint64_t> term_filter_;
  doc_bitset docs_with_terms_;
  std::uint64_t posting_count_ = 0;
  std::uint64_t token_count_ = 0;
};

}  // namespace troupe
