#include "engine/index/format/field_reader.hpp"

#include "engine/base/message.hpp"
#include "engine/index/format/term_filter.hpp"

namespace troupe {

field_reader::field_reader(const checked_file& file, schema::SegmentField::Reader field,
                           doc_id segment_docs)
    : name_(as_view(field.getName())),
      section_(file, field.getSection()),
      layout_{static_cast<postings_detail>(field.getPostingsDetail()), field.hasNorms(),
              static_cast<column_kind>(field.getColumnKind()), field.hasNumberIndex()},
      segment_docs_(segment_docs),
      docs_with_terms_(field.getDocsWithTerms()),
      posting_count_(field.getPostingCount()),
      token_count_(field.getTokenCount()),
      present_(field.getPresent()),
      terms_(field.getTerms()),
      filter_(field.getTermFilter()),
      column_(field.getColumn()),
      buckets_(field.getNumberIndex()) {
  if (!layout_.norms)
    return;
  const auto norms = field.getNorms();
  norm_summary_ = {norms.getReferenceLength(), norms.getLeast(), norms.getGreatest()};
  if (norms.isSparse())
    sparse_norms_.emplace(norms.getSparse());
  else
    norm_bytes_ = norms.getBytes();
}

std::optional<postings> field_reader::present() const {
  if (present_.getDocCount() == 0)
    return std::nullopt;
  const postings_place place{present_.getOffset(), present_.getSize(), present_.getDocCount(),
                             present_.getHasBitmap()};
  return postings{section_, place, postings_detail::documents, segment_docs_};
}

std::uint64_t field_reader::filter_offset(std::uint64_t hash) const noexcept {
  return filter_.getOffset() + filter_word(hash, filter_.getCount()) * sizeof(std::uint64_t);
}

bool field_reader::may_hold(std::uint64_t hash) const {
  if (filter_.getCount() == 0)
    return true;
  const std::uint64_t bits = filter_bits(hash);
  return (section_.array<std::uint64_t>(filter_offset(hash), 1).front() & bits) == bits;
}

void field_reader::prefetch_filter(std::uint64_t hash) const noexcept {
  section_.prefetch(filter_offset(hash));
}

norm_reader field_reader::norms() const {
  if (!layout_.norms)
    return {};
  if (sparse_norms_)
    return norm_reader{column{section_, *sparse_norms_}};
  return norm_reader{section_.array<std::uint8_t>(norm_bytes_, segment_docs_).data()};
}

}  // namespace troupe
