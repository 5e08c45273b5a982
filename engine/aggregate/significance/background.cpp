#include "engine/aggregate/significance/background.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "engine/aggregate/significance/term_supplier.hpp"
#include "engine/index/format/field_reader.hpp"
#include "engine/index/segment.hpp"
#include "engine/mapping/mapping.hpp"
#include "engine/query/query_parser.hpp"
#include "engine/search/postings_cursor.hpp"
#include "engine/search/searcher.hpp"

namespace troupe::aggregate {

background_set::background_set(std::string_view field, const json_value* filter,
                               const aggregation& reader, const term_buckets& terms,
                               shard_scope& shard)
    : name_(field),
      field_(shard.fields.find(field)),
      reader_(reader),
      terms_(terms),
      shard_(shard),
      is_filtered_(filter != nullptr),
      members_(shard.memory),
      frequencies_(shard.memory, unknown) {
  if (!is_filtered_) {
    size_ = shard.documents.doc_count();
    return;
  }
  members_.resize(shard.documents.doc_count() / 64 + 1);
  const auto mark = [&](const match_batch& batch) {
    shard.pace->step();
    size_ += std::ssize(batch.docs);
    for (const doc_id doc : batch.docs) {
      const doc_id place = shard.documents.base(batch.segment) + doc;
      members_[place / 64] |= std::uint64_t{1} << (place % 64);
    }
  };
  if (!shard.matches.related(parse_query(*filter, shard.fields, shard.context))
           .for_each_match({}, mark, [] { return false; }))
    throw search_stopped{};
}

std::int64_t background_set::frequency(term_index term) {
  if (field_ == nullptr)
    return 0;
  if (frequencies_.of(term) == unknown) {
    if (field_->layout.postings != postings_detail::none && !has_keys(field_->type))
      frequencies_[term] = count_in_postings(field_->term_prefix + std::string{terms_.term(term)});
    else if (field_->type == field_type::text)
      return 0;
    else
      count_in_column();
  }
  return frequencies_.of(term);
}

std::uint32_t background_set::count_in_postings(std::string_view term) const {
  std::uint32_t count = 0;
  for (std::size_t index = 0; index < shard_.documents.segments().size(); ++index) {
    shard_.pace->step();
    const segment& data = shard_.documents.segments()[index].data();
    const field_reader* field = data.field(field_->name);
    if (field == nullptr)
      continue;
    term_cursor terms = field->terms();
    if (!terms.find(term))
      continue;
    if (!is_filtered_) {
      count += terms.list().doc_count;
      continue;
    }
    postings_cursor cursor{field->list(terms.list())};
    for (std::size_t block = 0; block < cursor.list().block_count(); ++block) {
      doc_range reach = cursor.reach(block);
      for (const doc_id doc : cursor.docs(cursor.next(reach)))
        count += holds(shard_.documents.base(index) + doc) ? 1U : 0U;
    }
  }
  return count;
}

void background_set::count_in_column() {
  std::uint32_t* const counts = frequencies_.up_to(terms_.term_count());
  std::fill_n(counts, terms_.term_count(), 0);
  const value_request request{.field = name_};
  const auto source = column_terms(request, reader_, shard_);
  const auto known = [this](std::string_view term) { return terms_.find_term(term); };
  std::array<doc_id, max_rows> docs;
  for (std::size_t index = 0; index < shard_.documents.segments().size(); ++index) {
    const live_segment& part = shard_.documents.segments()[index];
    const doc_id base = shard_.documents.base(index);
    const doc_id end = part.data().doc_count();
    source->open(index);
    for (doc_id doc = 0; doc < end;) {
      shard_.pace->step();
      std::size_t size = 0;
      for (; doc < end && size < max_rows; ++doc)
        if (is_filtered_ ? holds(base + doc) : !part.is_deleted(doc))
          docs[size++] = doc;
      if (size != 0)
        for (const row_term& found : source->read({.docs = {docs.data(), size}}, known))
          ++counts[found.term];
    }
  }
}

}  // namespace troupe::aggregate
