#include "engine/index/field_merger.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <queue>
#include <tuple>
#include <utility>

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

/// Copies one input's list of a term, as far at a time as the other inputs' documents allow.
class list_copier {
public:
  list_copier(const field_source& source, const postings_place& place)
      : list_(source.field->list(place)), input_(source.input) {}

  /// Copies the documents whose new number is below `limit`, and returns that of the next, or
  /// `no_doc`.
  doc_id copy_below(doc_id limit, field_writer& out) {
    while (place_ < size_ || read_block()) {
      for (std::size_t i = place_, first = first_position_; i < size_; first += frequencies_[i++]) {
        const doc_id doc = input_->renumbered(docs_[i]);
        if (doc == no_doc)
          continue;
        if (doc >= limit) {
          place_ = i;
          first_position_ = first;
          return doc;
        }
        if (std::uint32_t* copied = out.add_posting(doc, frequencies_[i]))
          copy_positions(positions_, first, {copied, frequencies_[i]});
      }
      place_ = size_;
    }
    return no_doc;
  }

private:
  static void copy_positions(packed_numbers from, std::size_t first,
                             std::span<std::uint32_t> to) noexcept {
    for (std::uint32_t& position : to)
      position = from[first++];
  }

  bool read_block() noexcept {
    if (next_block_ == list_.block_count())
      return false;
    list_.read_docs(next_block_, docs_.data());
    list_.read_frequencies(next_block_, frequencies_.data());
    positions_ = list_.positions(static_cast<std::uint32_t>(next_block_ * block_size)).block;
    size_ = list_.docs_in(next_block_++);
    place_ = first_position_ = 0;
    return true;
  }

  postings list_;
  const merge_input* input_;
  std::size_t next_block_ = 0;
  std::size_t size_ = 0;
  std::size_t place_ = 0;
  std::size_t first_position_ = 0;
  packed_numbers positions_{};
  block_array<doc_id> docs_;
  block_array<std::uint32_t> frequencies_;
};

void interleave_lists(std::span<list_copier> lists, field_writer& out) {
  using waiting = std::pair<doc_id, list_copier*>;
  std::priority_queue<waiting, std::vector<waiting>, std::greater<>> queue;
  for (list_copier& list : lists)
    if (const doc_id first = list.copy_below(0, out); first != no_doc)
      queue.emplace(first, &list);
  while (!queue.empty()) {
    list_copier* first = queue.top().second;
    queue.pop();
    const doc_id next = first->copy_below(queue.empty() ? no_doc : queue.top().first, out);
    if (next != no_doc)
      queue.emplace(next, first);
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

void merge_terms(std::span<field_source> sources, bool keep_ordinals, bool interleaved,
                 absl::FunctionRef<void()> may_throw, field_writer& out) {
  std::vector<list_copier> lists;
  for (merged_terms terms{sources}; terms.next();) {
    may_throw();
    std::size_t docs = 0;
    for (const std::size_t source : terms.holders())
      docs += terms.list(source).doc_count;
    out.begin_term(docs);
    lists.clear();
    for (const std::size_t source : terms.holders())
      lists.emplace_back(sources[source], terms.list(source));
    if (interleaved && lists.size() > 1)
      interleave_lists(lists, out);
    else
      for (list_copier& list : lists)
        list.copy_below(no_doc, out);
    const std::optional<std::uint32_t> ordinal = out.end_term(terms.term());
    if (keep_ordinals)
      for (const std::size_t source : terms.holders())
        sources[source].ordinals.push_back(ordinal.value_or(0));
  }
  out.end_terms();
}

void visit_own(const field_source& source, column_values own, doc_id merged_doc,
               value_visitor visit) {
  for (std::size_t i = 0; i < own.size(); ++i)
    visit(merged_doc,
          source.ordinals.empty() ? own[i] : source.ordinals[static_cast<std::size_t>(own[i])]);
}

void visit_in_turn(std::span<const field_source> sources, value_visitor visit) {
  for (const field_source& source : sources) {
    const column values = source.field->values();
    source.for_each_doc(
        [&](doc_id doc, doc_id merged_doc) { visit_own(source, values[doc], merged_doc, visit); });
  }
}

void visit_interleaved(std::span<const field_source> sources, const merge_order& order,
                       const doc_bitset& present, value_visitor visit) {
  std::vector<std::size_t> source_of_input(order.inputs().size());
  std::vector<column> columns;
  for (const field_source& source : sources) {
    source_of_input[static_cast<std::size_t>(source.input - order.inputs().data())] =
        columns.size();
    columns.push_back(source.field->values());
  }
  present.for_each([&](doc_id merged_doc) {
    const merge_order::origin from = order.origins()[merged_doc];
    const std::size_t source = source_of_input[from.input];
    visit_own(sources[source], columns[source][from.doc], merged_doc, visit);
  });
}

}  // namespace

void merge_field(std::string_view name, const merge_order& order,
                 absl::FunctionRef<void()> may_throw, segment_file_writer& file) {
  const doc_id doc_count = order.doc_count();
  std::vector<field_source> sources;
  doc_bitset present{doc_count};
  for (const merge_input& input : order.inputs()) {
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
    merge_terms(sources, layout.column == column_kind::ordinals, order.interleaves(), may_throw,
                out);
  }
  if (layout.column != column_kind::none) {
    out.write_values([&](value_visitor visit) {
      may_throw();
      if (order.interleaves())
        visit_interleaved(sources, order, present, visit);
      else
        visit_in_turn(sources, visit);
    });
  }
  file.add_field(section, std::move(place));
}

}  // namespace troupe
