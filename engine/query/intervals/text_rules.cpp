#include "engine/query/intervals/text_rules.hpp"

#include <utility>

#include "engine/analysis/token_list.hpp"
#include "engine/query/text/phrase_graph.hpp"

namespace troupe {
namespace {

/// Terms that share a position are alternatives. `dropped` words came before the first.
rule_list rules_along(std::vector<phrase_term> terms, const field_mapping& field,
                      std::uint32_t dropped) {
  rule_list words;
  rule_list stacked;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    stacked.push_back(term_rule(field, std::move(terms[i].term)));
    const bool is_last = i + 1 == terms.size();
    if (!is_last && terms[i + 1].position == terms[i].position)
      continue;
    words.push_back(extended_by(dropped, either_of(std::exchange(stacked, {}))));
    dropped = is_last ? 0 : terms[i + 1].position - terms[i].position - 1;
  }
  return words;
}

rule_list rules_of_graph(const token_list& list, const field_mapping& field) {
  const phrase_graph graph = graph_of(list, field, true);
  rule_list stretches;
  std::uint32_t dropped = list.tokens.front().position;
  std::size_t leaves = 0;
  for (const graph_part part : parts_of(graph)) {
    rule_list paths;
    for_each_path(part, [&](std::vector<phrase_term> terms) {
      require_room(leaves += terms.size());
      paths.push_back(
          all_of(rules_along(std::move(terms), field, dropped), interval_order::ordered, 0));
      return true;
    });
    stretches.push_back(either_of(std::move(paths)));
    dropped = part.back().advance - 1;
  }
  return stretches;
}

}  // namespace

interval_rule term_rule(const field_mapping& field, std::string term) {
  return {.is = interval_rule::kind::terms, .field = &field, .terms = {std::move(term)}};
}

rule_list rules_of(const token_list& list, const field_mapping& field) {
  require_room(list.tokens.size());
  if (list.tokens.size() > 1 && list.is_graph())
    return rules_of_graph(list, field);
  std::vector<phrase_term> terms;
  terms.reserve(list.tokens.size());
  for (const token& each : list.tokens)
    terms.push_back({std::string{list.term(each)}, each.position});
  const std::uint32_t dropped = terms.size() > 1 ? terms.front().position : 0;
  return rules_along(std::move(terms), field, dropped);
}

}  // namespace troupe
