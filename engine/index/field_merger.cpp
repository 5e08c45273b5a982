#include "engine/index/field_merger.hpp"

#include <algorithm>
#include <optional>
#include <tuple>

#include "engine/index/format/field_reader.hpp"
#include "engine/index/format/field_writer.hpp"
#include "engine/mapping/field_mapping.hpp"

namespace troupe {
namespace {

/// An input that has the field.
struct field_source {
  const merge_input* input;
  const field_reader* field;
  /// The merged ordinal of each of its terms, if the column holds ordinals.
  std::vector<std::uint32_t> ordinals;

  /// Calls `visit(old number, new number)` for each kept document that has a value.
  template <class Visit>
  void for_each_doc(Visit visit) const {
    const auto visit_if_kept = [&](doc_id doc) {
      if (const doc_id merged = input->renumbered(doc); merged != no_doc)
        visit(doc, merged);
    };
    if (const std::optional<postings> present = field->present())
      return present->for_each_doc(visit_if_kept);
    for (doc_id doc = 0, end = input->data().doc_count(); doc < end; ++doc)
      visit_if_kept(doc);
  }
};

std::vector<std::uint8_t> merged_norms(std::span<const field_source> sources, doc_id doc_count) {
  std::vector<std::uint8_t> merged(doc_count);
  for (const field_source& source : sources) {
    const norm_reader norms = source.field->norms();
    source.for_each_doc([&](doc_id doc, doc_id merged_doc) { merged[merged_doc] = norms[doc]; });
  }
  return merged;
}

void copy_list(const postings& list, const merge_input& input, field_writer& out) {
  block_array<doc_id> docs;
  block_array<std::uint32_t> frequencies;
  for (std::size_t block = 0; block < list.block_count(); ++block) {
    list.read_docs(block, docs.data());
    list.read_frequencies(block, frequencies.data());
    const packed_numbers positions =
        list.positions(static_cast<std::uint32_t>(block * block_size)).block;
    for (std::size_t i = 0, first = 0; i < list.docs_in(block); first += frequencies[i++]) {
      const doc_id doc = input.renumbered(docs[i]);
      if (doc == no_doc)
        continue;
      if (std::uint32_t* copied = out.add_posting(doc, frequencies[i]))
        for (std::size_t k = 0; k < frequencies[i]; ++k)
          copied[k] = positions[first + k];
    }
  }
}

/// Walks several dictionaries at once, in the order of their terms.
class merged_terms {
public:
  explicit merged_terms(std::span<const field_source> sources) {
    for (std::size_t index = 0; index < sources.size(); ++index) {
      cursors_.push_back(sources[index].field->terms());
      holders_.push_back(index);
    }
  }

  bool next() {
    const auto later = [this](const waiting& left, const waiting& right) {
      if (left.key != right.key)
        return left.key > right.key;
      return std::tuple{cursors_[left.source].term(), left.source} >
             std::tuple{cursors_[right.source].term(), right.source};
    };
    for (const std::size_t source : holders_) {
      if (cursors_[source].next()) {
        heap_.push_back({prefix_key(cursors_[source].term()), source});
        std::push_heap(heap_.begin(), heap_.end(), later);
      }
    }
    holders_.clear();
    while (!heap_.empty() &&
           (holders_.empty() || cursors_[heap_.front().source].term() == term())) {
      holders_.push_back(heap_.front().source);
      std::pop_heap(heap_.begin(), heap_.end(), later);
      heap_.pop_back();
    }
    return !holders_.empty();
  }

  [[nodiscard]] std::string_view term() const noexcept { return cursors_[holders_[0]].term(); }
  /// The sources that have the term, in order.
  [[nodiscard]] std::span<const std::size_t> holders() const noexcept { return holders_; }
  [[nodiscard]] const postings_place& list(std::size_t source) const noexcept {
    return cursors_[source].list();
  }

private:
  struct waiting {
    std::uint64_t key;
    std::size_t source;
  };

  std::vector<term_cursor> cursors_;
  std::vector<waiting> heap_;
  std::vector<std::size_t> holders_;
};

void merge_terms(std::span<field_source> sources, bool keep_ordinals,
                 absl::FunctionRef<void()> may_throw, field_writer& out) {
  for (merged_terms terms{sources}; terms.next();) {
    may_throw();
    std::size_t docs = 0;
    for (const std::size_t source : terms.holders())
      docs += terms.list(source).doc_count;
    out.begin_term(docs);
    for (const std::size_t source : terms.holders())
      copy_list(sources[source].field->list(terms.list(source)), *sources[source].input, out);
    const std::optional<std::uint32_t> ordinal = out.end_term(terms.term());
    if (keep_ordinals)
      for (const std::size_t source : terms.holders())
        sources[source].ordinals.push_back(ordinal.value_or(0));
  }
  out.end_terms();
}

void visit_values(const field_source& source, value_visitor visit) {
  const column values = source.field->values();
  source.for_each_doc([&](doc_id doc, doc_id merged_doc) {
    const column_values own = values[doc];
    for (std::size_t i = 0; i < own.size(); ++i)
      visit(merged_doc,
            source.ordinals.empty() ? own[i] : source.ordinals[static_cast<std::size_t>(own[i])]);
  });
}

}  // namespace

merge_input::merge_input(const live_segment& source, doc_id first)
    : source_(&source), first_(first) {
  if (source.deleted_count() == 0)
    return;
  doc_id deleted = 0;
  for (const std::uint64_t word : source.deleted()->words()) {
    deleted_before_.push_back(deleted);
    deleted += static_cast<doc_id>(std::popcount(word));
  }
}

void merge_field(std::string_view name, std::span<const merge_input> inputs, doc_id doc_count,
                 absl::FunctionRef<void()> may_throw, segment_file_writer& file) {
  std::vector<field_source> sources;
  doc_bitset present{doc_count};
  for (const merge_input& input : inputs) {
    if (const field_reader* field = input.data().field(name)) {
      sources.push_back({&input, field, {}});
      sources.back().for_each_doc([&present](doc_id, doc_id merged) { present.insert(merged); });
    }
  }
  if (present.count() == 0)
    return;
  field_layout layout = sources.front().field->layout();
  for (const field_source& source : sources)
    layout.norms = layout.norms && source.field->layout().norms;

  section_writer section = file.direct_section();
  message_builder<schema::SegmentField> place;
  field_writer out{section, *place, name, layout, doc_count};
  out.write_present(present);
  if (layout.postings != postings_detail::none) {
    out.begin_terms(layout.norms ? merged_norms(sources, doc_count) : std::vector<std::uint8_t>{});
    merge_terms(sources, layout.column == column_kind::ordinals, may_throw, out);
  }
  if (layout.column != column_kind::none) {
    out.write_values([&](value_visitor visit) {
      for (const field_source& source : sources) {
        may_throw();
        visit_values(source, visit);
      }
    });
  }
  file.add_field(section, std::move(place));
}

}  // namespace troupe
