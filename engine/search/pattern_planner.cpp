#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "engine/index/format/field_reader.hpp"
#include "engine/index/term_walk.hpp"
#include "engine/search/pacer.hpp"
#include "engine/search/planner.hpp"
#include "engine/search/set_matchers.hpp"
#include "engine/search/term_matcher.hpp"
#include "engine/search/value_matchers.hpp"
#include "engine/search/value_planner.hpp"

// A pattern's few long lists hold most of its matches. They are read side by side, and only as far
// as the search needs, which for a page of hits and a bounded count is not far. The many short
// lists are gathered into one set on first use.
namespace troupe {
namespace {

constexpr std::size_t most_long_lists = 48;
/// A long list has a few documents in each window.
constexpr doc_id long_list_rarity = window_size / 8;
/// Beyond this many short lists, walking the dictionary again is better than remembering them.
constexpr std::size_t most_remembered_lists = 16'384;
/// Beyond this many keywords with a prefix, their column may be the better way to find them.
constexpr std::uint32_t many_keywords = 4096;
constexpr std::size_t prefetch_distance = 4;

struct accepted_lists {
  /// A heap with the shortest on top.
  std::vector<postings_place> long_lists;
  /// All the others, unless there are too many.
  std::vector<postings_place> short_lists;
  std::size_t short_list_count = 0;
  std::uint64_t short_matches = 0;
};

/// Steps whichever pacer the search has when it is called.
auto stepping(const term_lookup& search) noexcept {
  return [&search] {
    if (pacer* pace = search.pace())
      pace->step();
  };
}

accepted_lists find_lists(const field_reader& field, const automaton& wanted, doc_id doc_count,
                          walk_pace pace) {
  const auto shortest_long = std::max<doc_id>(block_size, doc_count / long_list_rarity);
  accepted_lists found;
  const auto sort_in = [&](const term_cursor& terms, automaton::state /*reached*/) {
    postings_place list = terms.list();
    if (list.doc_count >= shortest_long) {
      found.long_lists.push_back(list);
      std::ranges::push_heap(found.long_lists, std::greater{}, &postings_place::doc_count);
      if (found.long_lists.size() <= most_long_lists)
        return true;
      std::ranges::pop_heap(found.long_lists, std::greater{}, &postings_place::doc_count);
      list = found.long_lists.back();
      found.long_lists.pop_back();
    }
    found.short_matches += list.doc_count;
    if (++found.short_list_count <= most_remembered_lists)
      found.short_lists.push_back(list);
    return true;
  };
  for_each_accepted(field.terms(), wanted, sort_in, pace);
  return found;
}

gathered_matcher::list_source remembered(const field_reader& field,
                                         std::vector<postings_place> lists) {
  return [&field, lists = std::move(lists)](gathered_matcher::list_visitor visit) {
    for (std::size_t place = 0; place < lists.size(); ++place) {
      if (place + prefetch_distance < lists.size())
        field.prefetch(lists[place + prefetch_distance]);
      visit(field.list(lists[place]), false);
    }
  };
}

/// The lists of at most `longest` documents.
gathered_matcher::list_source walked_again(const field_reader& field, const automaton& wanted,
                                           doc_id longest, const term_lookup& search) {
  return [&field, &wanted, longest, &search](gathered_matcher::list_visitor visit) {
    for_each_accepted(
        field.terms(), wanted,
        [&](const term_cursor& terms, automaton::state /*reached*/) {
          if (terms.list().doc_count <= longest)
            visit(field.list(terms.list()), false);
          return true;
        },
        stepping(search));
  };
}

matcher* unite(segment_planner& in, const field_reader& field, const automaton& wanted,
               accepted_lists found, float score) {
  std::vector<matcher*> clauses;
  clauses.reserve(found.long_lists.size() + 1);
  for (const postings_place& list : found.long_lists)
    clauses.push_back(in.pool().make<list_matcher>(field.list(list), score));
  if (found.short_list_count == 1) {
    clauses.push_back(in.pool().make<list_matcher>(field.list(found.short_lists[0]), score));
  } else if (found.short_list_count > 1) {
    auto source =
        found.short_list_count <= most_remembered_lists
            ? remembered(field, std::move(found.short_lists))
            : walked_again(field, wanted, clauses.empty() ? no_doc : found.long_lists[0].doc_count,
                           in.terms());
    clauses.push_back(in.pool().make<gathered_matcher>(std::move(source), nullptr,
                                                       found.short_matches, in.doc_count(), score));
  }
  if (clauses.size() <= 1)
    return clauses.empty() ? nullptr : clauses[0];
  return in.pool().make<forwarding_matcher>(*in.pool().make<union_matcher>(std::move(clauses)),
                                            score);
}

/// Whether each document that has a value has a term.
bool all_have_terms(const field_reader& field, doc_id doc_count) {
  const std::optional<postings> present = field.present();
  return field.docs_with_terms() == (present ? present->doc_count() : doc_count);
}

}  // namespace

matcher* plan_node(segment_planner& in, const pattern_query& node, float boost) {
  const field_reader* field = in.reader(*node.field);
  if (field == nullptr || field->docs_with_terms() == 0)
    return nullptr;
  const automaton& wanted = *node.accepted;
  if (wanted.is_prefix()) {
    const value_planner values{*field, in.doc_count(), boost, in.pool()};
    if (wanted.prefix().empty() && all_have_terms(*field, in.doc_count()))
      return values.plan(exists_query{node.field});
    term_cursor terms = field->terms();
    if (field->layout().column == column_kind::ordinals &&
        terms_with_prefix(terms, wanted.prefix()).size() > many_keywords)
      return values.plan(term_range_query{node.field, wanted.prefix(), wanted.prefix() + '\xFF'});
  }
  return unite(in, *field, wanted, find_lists(*field, wanted, in.doc_count(), stepping(in.terms())),
               boost);
}

}  // namespace troupe
