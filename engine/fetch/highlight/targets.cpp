#include "engine/fetch/highlight/targets.hpp"

#include <algorithm>
#include <limits>
#include <set>
#include <tuple>

#include "engine/base/automaton.hpp"
#include "engine/base/likeness.hpp"
#include "engine/query/interval_rule.hpp"
#include "engine/query/pattern_queries.hpp"
#include "engine/query/query.hpp"
#include "engine/query/text/phrase_graph.hpp"
#include "engine/search/expansion.hpp"

namespace troupe::highlighting {
namespace {

template <class Accepts>
auto all_or_nothing(Accepts accepts) {
  return
      [accepts = std::move(accepts)](std::string_view term) { return accepts(term) ? 1.F : 0.F; };
}

std::vector<target_slot> slots_of(const phrase_query& phrase) {
  std::vector<target_slot> slots;
  for (const phrase_term& each : phrase.terms) {
    if (slots.empty() || slots.back().position != each.position)
      slots.push_back({.position = each.position});
    slots.back().terms.push_back(each.term);
  }
  return slots;
}

class target_collector {
public:
  explicit target_collector(const view& documents) noexcept : documents_(documents) {}

  void collect(const query& wanted, float boost) {
    std::visit([&](const auto& node) { this->add(node, wanted, boost * wanted.boost); },
               wanted.node);
  }

  [[nodiscard]] std::vector<target> finish() && { return std::move(found_); }

private:
  /// A query of other queries, or one that looks for no text.
  template <class Node>
  void add(const Node& /*node*/, const query& whole, float boost) {
    for (const clause_role wanted : {clause_role::scored, clause_role::filter})
      for_each_clause(whole, [&](const query& clause, clause_role role) {
        if (role == wanted)
          collect(clause, boost);
      });
  }

  void add(const term_query& node, const query& /*whole*/, float boost) {
    add_term(*node.field, node.term, boost);
  }

  void add(const synonym_query& node, const query& /*whole*/, float boost) {
    for (const std::string& term : node.terms)
      add_term(*node.field, term, boost);
  }

  void add(const blended_query& node, const query& /*whole*/, float boost) {
    for (const boosted_term& each : node.terms)
      add_term(*each.field, each.term, boost * each.boost);
  }

  void add(const combined_query& node, const query& /*whole*/, float boost) {
    for (const boosted_term& each : node.terms)
      add_term(*each.field, each.term, boost);
  }

  void add(const phrase_query& node, const query& /*whole*/, float boost) {
    found_.push_back({node.field, slots_of(node), boost, node.slop});
  }

  void add(const phrase_prefix_query& node, const query& /*whole*/, float boost) {
    std::vector<target_slot> slots = slots_of(node.phrase);
    if (slots.empty())
      return;
    slots.back().pattern =
        all_or_nothing([prefixes = std::exchange(slots.back().terms, {})](std::string_view term) {
          return std::ranges::any_of(
              prefixes, [term](const std::string& each) { return term.starts_with(each); });
        });
    found_.push_back({node.phrase.field, std::move(slots), boost, node.phrase.slop, true});
  }

  void add(const phrase_graph_query& node, const query& /*whole*/, float boost) {
    collect(as_phrases(node), boost);
  }

  void add(const pattern_query& node, const query& /*whole*/, float boost) {
    add_pattern(*node.field, boost,
                all_or_nothing([accepted = node.accepted](std::string_view term) {
                  return accepted->accepts(term);
                }));
  }

  void add(const fuzzy_query& node, const query& /*whole*/, float boost) {
    add_pattern(
        *node.field, boost,
        [near = spellings_of(node), length = letter_count(node.term)](std::string_view term) {
          const automaton::state reached = near.run(near.start(), term);
          if (!near.is_accepting(reached))
            return 0.F;
          return std::max(spelling_likeness(near.edits(reached), length, letter_count(term)),
                          std::numeric_limits<float>::min());
        });
  }

  void add(const term_set_query& node, const query& /*whole*/, float boost) {
    std::vector<std::string> terms = node.terms;
    std::ranges::sort(terms);
    if (!terms.empty() && terms.front() == terms.back())
      return add_term(*node.field, terms.front(), boost);
    add_pattern(*node.field, boost,
                all_or_nothing([terms = std::move(terms)](std::string_view term) {
                  return std::binary_search(terms.begin(), terms.end(), term);
                }));
  }

  void add(const term_range_query& node, const query& /*whole*/, float boost) {
    add_pattern(*node.field, boost, all_or_nothing([node](std::string_view term) {
      return term >= node.from && (!node.below || term < *node.below);
    }));
  }

  void add(const more_like_this_query& node, const query& /*whole*/, float boost) {
    collect(expand_node(node, documents_), boost);
  }

  void add(const intervals_query& node, const query& /*whole*/, float boost) {
    for_each_wanted_rule(*node.rule, [&](const interval_rule& rule) {
      for (const std::string& term : rule.terms)
        add_term(*rule.field, term, boost);
      if (rule.is == interval_rule::kind::pattern)
        collect(*rule.pattern, boost);
    });
  }

  void add_term(const field_mapping& field, std::string_view term, float boost) {
    if (seen_.emplace(field.name, term, boost).second)
      found_.push_back({&field, {{.terms = {std::string{term}}}}, boost});
  }

  void add_pattern(const field_mapping& field, float boost,
                   std::function<float(std::string_view)> pattern) {
    found_.push_back({&field, std::vector<target_slot>(1), boost});
    found_.back().slots.front().pattern = std::move(pattern);
  }

  const view& documents_;
  std::vector<target> found_;
  std::set<std::tuple<std::string_view, std::string, float>> seen_;
};

}  // namespace

std::vector<target> targets_of(const query& wanted, const view& documents) {
  target_collector collector{documents};
  collector.collect(wanted, 1);
  return std::move(collector).finish();
}

}  // namespace troupe::highlighting
