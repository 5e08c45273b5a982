#include "engine/index/format/field_writer.hpp"

#include <algorithm>
#include <limits>
#include <string>

#include "engine/index/format/column.hpp"
#include "engine/index/format/term_filter.hpp"

namespace troupe {
namespace {

/// Norms become a column once fewer than one in this many documents have any.
constexpr std::uint64_t sparse_norm_rarity = 16;

}  // namespace

field_writer::field_writer(section_writer& out, schema::SegmentField::Builder place,
                           std::string_view name, const field_layout& layout, doc_id segment_docs)
    : out_(out),
      place_(place),
      layout_(layout),
      segment_docs_(segment_docs),
      docs_with_terms_(segment_docs) {
  place_.setName(std::string{name});
  place_.setPostingsDetail(static_cast<std::uint8_t>(layout.postings));
  place_.setColumnKind(static_cast<std::uint8_t>(layout.column));
  if (name == id_field) {
    term_filter_.resize(segment_docs / terms_per_filter_word + 1);
    dictionary_ = term_dictionary_writer{/*marks_endings=*/false};
  }
}

void field_writer::write_present(const doc_bitset& docs) {
  const doc_id count = docs.count();
  if (count == segment_docs_)
    return;
  postings_writer writer{out_, postings_detail::documents, segment_docs_};
  writer.begin(count);
  docs.for_each([&writer](doc_id doc) { writer.add(doc); });
  const postings_place list = writer.finish();
  auto present = place_.initPresent();
  present.setOffset(list.offset);
  present.setSize(list.size);
  present.setDocCount(list.doc_count);
  present.setHasBitmap(list.has_bitmap);
}

float field_writer::write_norms() {
  std::uint64_t docs = 0;
  std::uint64_t length = 0;
  std::uint8_t least = std::numeric_limits<std::uint8_t>::max();
  std::uint8_t greatest = 0;
  for (const std::uint8_t norm : norms_) {
    if (norm == 0)
      continue;
    ++docs;
    length += decode_norm(norm);
    least = std::min(least, norm);
    greatest = std::max(greatest, norm);
  }
  auto place = place_.initNorms();
  place.setReferenceLength(docs == 0 ? 1 : static_cast<float>(length) / static_cast<float>(docs));
  place.setLeast(least);
  place.setGreatest(greatest);
  if (docs * sparse_norm_rarity >= segment_docs_) {
    place.setBytes(out_.append(bytes_of<std::uint8_t>(norms_)));
  } else {
    column_writer sparse{out_, segment_docs_};
    for (doc_id doc = 0; doc < segment_docs_; ++doc)
      if (norms_[doc] != 0)
        sparse.add(doc, norms_[doc]);
    sparse.finish(place.initSparse());
  }
  return place.getReferenceLength();
}

void field_writer::begin_terms(std::vector<std::uint8_t> norms) {
  norms_ = std::move(norms);
  const float reference_length = layout_.norms ? write_norms() : 1;
  lists_.emplace(out_, layout_.postings, segment_docs_, norms_, reference_length);
}

std::optional<std::uint32_t> field_writer::end_term(std::string_view term) {
  if (const doc_id* doc = lists_->lone_document()) {
    dictionary_.add_lone(term, *doc, out_.size());
    lists_->discard();
  } else if (const postings_place list = lists_->finish(); list.doc_count > 0) {
    dictionary_.add(term, list);
  } else {
    return std::nullopt;
  }
  if (!term_filter_.empty()) {
    const std::uint64_t hash = term_hash(term);
    term_filter_[filter_word(hash, term_filter_.size())] |= filter_bits(hash);
  }
  return dictionary_.term_count() - 1;
}

void field_writer::end_terms() {
  dictionary_.finish(out_, place_.initTerms());
  dictionary_ = {};
  place_.setDocsWithTerms(docs_with_terms_.count());
  place_.setPostingCount(posting_count_);
  place_.setTokenCount(token_count_);
  if (!term_filter_.empty()) {
    auto filter = place_.initTermFilter();
    filter.setOffset(out_.append_aligned<std::uint64_t>(term_filter_));
    filter.setCount(term_filter_.size());
  }
}

void field_writer::write_values(value_source values) {
  column_writer writer{out_, segment_docs_};
  values([&writer](doc_id doc, std::int64_t value) { writer.add(doc, value); });
  writer.finish(place_.initColumn());
  if (layout_.number_index)
    write_number_index(out_, segment_docs_, place_.getColumn().getValueCount(), values,
                       place_.initNumberIndex());
}

}  // namespace troupe
