#include "engine/search/term_lookup.hpp"

#include <absl/container/inlined_vector.h>

#include "engine/query/query.hpp"

namespace troupe {
namespace {

/// A query may hold a term both plain and blended, so their frequencies are pooled apart. No text
/// has this byte.
std::string borrower_name(std::string_view term) {
  return std::string{term} + '\xFF';
}

}  // namespace

field_lookup::field_lookup(const view& documents, const field_mapping& field) : field_(field) {
  readers_.reserve(documents.segments().size());
  for (const live_segment& each : documents.segments()) {
    const field_reader* reader = readers_.emplace_back(each.data().field(field.name));
    if (reader != nullptr) {
      local_.doc_count += reader->docs_with_terms();
      local_.token_count += reader->token_count();
    }
  }
}

const field_lookup::term_entry& field_lookup::find(std::string_view term) {
  const auto known = terms_.lower_bound(term);
  if (known != terms_.end() && known->first == term)
    return known->second;
  term_entry& entry = terms_.emplace_hint(known, term, term_entry{})->second;
  entry.global_frequency = global_frequency(term);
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

std::optional<postings> field_lookup::list(std::string_view term, std::size_t segment) {
  const postings_place& place = find(term).lists[segment];
  if (place.doc_count == 0)
    return std::nullopt;
  return readers_[segment]->list(place);
}

field_lookup::totals field_lookup::scored_totals() const noexcept {
  return global_ != nullptr ? totals{global_->doc_count, global_->token_count} : local_;
}

const similarity& field_lookup::model() {
  if (!model_)
    model_.emplace(
        field_.is_unscored ? similarity_options{similarity_kind::boolean} : field_.similarity,
        scored_totals().doc_count, scored_totals().token_count);
  return *model_;
}

void field_lookup::report(std::string_view term, std::uint64_t borrowed, field_statistics& out) {
  out.doc_count = local_.doc_count;
  out.token_count = local_.token_count;
  if (borrowed != 0)
    out.doc_frequencies[borrower_name(term)] = borrowed;
  else
    out.doc_frequencies[std::string{term}] = find(term).doc_frequency;
}

std::uint64_t field_lookup::scored_frequency(const term_entry& entry,
                                             const term_query& node) const {
  if (node.doc_frequency == 0)
    return entry.scored_frequency();
  const std::uint64_t pooled = global_ == nullptr ? 0 : global_frequency(borrower_name(node.term));
  return pooled != 0 ? pooled : node.doc_frequency;
}

std::uint64_t field_lookup::global_frequency(std::string_view term) const {
  if (global_ == nullptr)
    return 0;
  const auto found = global_->doc_frequencies.find(term);
  return found == global_->doc_frequencies.end() ? 0 : found->second;
}

void field_lookup::adopt(const field_statistics* global) {
  global_ = global;
  model_.reset();
  for (auto& [term, entry] : terms_)
    entry.global_frequency = global_frequency(term);
}

field_lookup& term_lookup::operator[](const field_mapping& field) {
  const auto [found, added] = fields_.try_emplace(field.name, documents_, field);
  if (added && global_ != nullptr)
    found->second.adopt(global_of(field.name));
  return found->second;
}

const field_statistics* term_lookup::global_of(std::string_view field) const {
  const auto found = global_->find(field);
  return found == global_->end() || found->second.doc_count == 0 ? nullptr : &found->second;
}

void term_lookup::adopt(const statistics& global) {
  global_ = &global;
  for (auto& [name, field] : fields_)
    field.adopt(global_of(name));
}

}  // namespace troupe
