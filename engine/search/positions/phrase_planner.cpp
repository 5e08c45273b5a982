#include "engine/search/positions/phrase_planner.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "engine/search/positions/loose_phrase_matcher.hpp"
#include "engine/search/positions/phrase_matcher.hpp"
#include "engine/search/term_matcher.hpp"

namespace troupe {
namespace {

/// More than the rounding of a sloppy frequency, which is a long sum of floats.
constexpr float frequency_margin = 1e-3F;

/// `make_scorer` is called only if the segment has the terms.
template <class MakeScorer>
matcher* plan_exact(segment_planner& in, const phrase_query& node, MakeScorer make_scorer) {
  field_lookup& field = in.terms()[*node.field];
  std::vector<phrase_part> parts;
  parts.reserve(node.terms.size());
  for (const phrase_term& each : node.terms) {
    const std::optional<postings> list = field.list(each.term, in.index());
    if (!list)
      return nullptr;
    parts.push_back({*list, each.position - node.terms.front().position});
  }
  std::sort(parts.begin(), parts.end(), [](const phrase_part& left, const phrase_part& right) {
    return left.list.doc_count() < right.list.doc_count();
  });
  return in.pool().make<phrase_matcher>(parts, make_scorer(field));
}

/// The lists of each slot. Empty if the segment can fill one with none.
std::vector<std::vector<postings>> lists_of(const phrase_query& node, field_lookup& field,
                                            std::size_t segment) {
  std::vector<std::vector<postings>> slots;
  for (std::size_t i = 0; i < node.terms.size(); ++i) {
    if (i == 0 || node.terms[i].position != node.terms[i - 1].position)
      slots.emplace_back();
    if (const std::optional<postings> list = field.list(node.terms[i].term, segment))
      slots.back().push_back(*list);
  }
  if (std::any_of(slots.begin(), slots.end(), [](const auto& lists) { return lists.empty(); }))
    slots.clear();
  return slots;
}

template <class MakeScorer>
matcher* plan_loose(segment_planner& in, const phrase_query& node, MakeScorer make_scorer) {
  field_lookup& field = in.terms()[*node.field];
  const std::vector<std::vector<postings>> lists = lists_of(node, field, in.index());
  if (lists.empty())
    return nullptr;
  std::vector<term_group> slots;
  slots.reserve(lists.size());
  for (const std::vector<postings>& each : lists)
    slots.emplace_back(each);
  std::vector<std::size_t> order(slots.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&slots](std::size_t left, std::size_t right) {
    return std::pair{slots[left].doc_count(), left} < std::pair{slots[right].doc_count(), right};
  });

  phrase_counter counter{node};
  const std::vector<postings>& rarest = lists[order.front()];
  const std::optional<float> most =
      rarest.size() == 1 ? counter.most_per_position(order.front()) : std::nullopt;
  matcher* lead = nullptr;
  if (most) {
    const score_curve impacts{score_curve::shape::linear, *most * (1 + frequency_margin)};
    lead = in.pool().make<term_matcher>(
        rarest[0], true, term_scorer{field.model(), impacts, *field.reader(in.index())});
  } else {
    lead = plan_any_list(rarest, in.pool());
  }
  return in.pool().make<loose_phrase_matcher>(loose_phrase_matcher::lead{*lead, most.has_value()},
                                              std::move(slots), std::move(order),
                                              std::move(counter), make_scorer(field));
}

template <class MakeScorer>
matcher* plan_either(segment_planner& in, const phrase_query& node, MakeScorer make_scorer) {
  const auto share_a_position = [](const phrase_term& left, const phrase_term& right) {
    return left.position == right.position;
  };
  const bool is_exact = node.slop == 0 && std::adjacent_find(node.terms.begin(), node.terms.end(),
                                                             share_a_position) == node.terms.end();
  return is_exact ? plan_exact(in, node, make_scorer) : plan_loose(in, node, make_scorer);
}

}  // namespace

doc_frequency_list doc_frequencies_of(const phrase_query& node, field_lookup& field) {
  doc_frequency_list found;
  for (const phrase_term& each : node.terms)
    if (const field_lookup::term_entry& term = field.find(each.term); term.doc_frequency > 0)
      found.push_back(term.scored_frequency());
  return found;
}

matcher* plan_phrase(segment_planner& in, const phrase_query& node, float boost) {
  return plan_either(in, node, [&](field_lookup& field) {
    const similarity& model = field.model();
    double idf = 0;
    for (const std::uint64_t each : doc_frequencies_of(node, field))
      idf += model.idf(each);
    return term_scorer{model, model.curve(boost, static_cast<float>(idf)),
                       *field.reader(in.index())};
  });
}

matcher* plan_phrase_frequencies(segment_planner& in, const phrase_query& node) {
  return plan_either(in, node, [&in](field_lookup& field) {
    return term_scorer::of_frequencies(*field.reader(in.index()));
  });
}

}  // namespace troupe
