#include "engine/search/term_lookup.hpp"

#include <absl/container/inlined_vector.h>

namespace troupe {

field_lookup::field_lookup(const view& documents, const field_mapping& field) : field_(field) {
  readers_.reserve(documents.segments().size());
  for (const live_segment& each : documents.segments()) {
    const field_reader* reader = readers_.emplace_back(each.data().field(field.name));
    if (reader != nullptr) {
      doc_count_ += reader->docs_with_terms();
      token_count_ += reader->token_count();
    }
  }
}

const field_lookup::term_entry& field_lookup::find(std::string_view term) {
  const auto [found, added] = terms_.try_emplace(term);
  term_entry& entry = found->second;
  if (!added)
    return entry;
  entry.lists.resize(readers_.size());
  absl::InlinedVector<std::pair<std::size_t, term_cursor>, 8> cursors;
  cursors.reserve(readers_.size());
  for (std::size_t segment = 0; segment < readers_.size(); ++segment)
    if (readers_[segment] != nullptr && readers_[segment]->docs_with_terms() > 0)
      cursors.emplace_back(segment, readers_[segment]->terms()).second.approach(term);
  for (auto& [segment, terms] : cursors) {
    if (terms.scan_to(term) && terms.term() == term) {
      readers_[segment]->prefetch(terms.list());
      entry.lists[segment] = terms.list();
      entry.doc_frequency += terms.list().doc_count;
    }
  }
  return entry;
}

const bm25_field& field_lookup::similarity() {
  if (!similarity_)
    similarity_.emplace(field_.similarity.bm25, doc_count_, token_count_);
  return *similarity_;
}

void field_lookup::report(std::string_view term, field_statistics& out) {
  out.doc_count = doc_count_;
  out.token_count = token_count_;
  out.doc_frequencies.emplace(term, find(term).doc_frequency);
}

void field_lookup::adopt(const field_statistics& global) {
  doc_count_ = global.doc_count;
  token_count_ = global.token_count;
  similarity_.reset();
  for (auto& [term, entry] : terms_)
    if (const auto found = global.doc_frequencies.find(term); found != global.doc_frequencies.end())
      entry.doc_frequency = found->second;
}

void term_lookup::adopt(const statistics& global) {
  for (auto& [name, field] : fields_)
    if (const auto found = global.find(name); found != global.end())
      field.adopt(found->second);
}

}  // namespace troupe
