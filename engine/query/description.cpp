#include "engine/query/description.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "engine/base/ip_address.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/mapping/number_key.hpp"
#include "engine/query/text/phrase_graph.hpp"

namespace troupe {
namespace {

/// What `spell` gives for each of `items`, with `separator` between.
template <class Items, class Spell>
std::string listed(const Items& items, std::string_view separator, const Spell& spell) {
  std::string text;
  bool is_first = true;
  for (const auto& item : items) {
    text.append(is_first ? "" : separator).append(spell(item));
    is_first = false;
  }
  return text;
}

std::string spelled(const field_mapping& field, std::string_view term) {
  if (field.type == field_type::ip && term.size() == ip_address::size)
    return ip_address::from_bytes(term).text();
  return std::string{term};
}

std::string in_field(const field_mapping& field, std::string_view term) {
  return fmt::format("{}:{}", field.name, spelled(field, term));
}

std::string with_boost(std::string text, float boost) {
  return boost == 1 ? std::move(text) : fmt::format("({})^{}", text, java_spelling(boost));
}

std::string as_clause(const query& clause) {
  const bool needs_brackets = clause.boost == 1 && std::holds_alternative<bool_query>(clause.node);
  return needs_brackets ? fmt::format("({})", describe(clause)) : describe(clause);
}

std::string spelled_key(const field_mapping& field, std::int64_t key) {
  key = std::clamp(key, extreme_key(field.type, false), extreme_key(field.type, true));
  if (field.type == field_type::float64)
    return java_spelling(double_of_key(key));
  if (field.type == field_type::uint64)
    return fmt::to_string(unsigned_of_key(key));
  return is_real(field.type) ? java_spelling(float_of_key(key)) : fmt::to_string(key);
}

std::string spelled_phrase(const phrase_query& phrase, bool ends_in_prefix) {
  std::vector<std::string> places;
  std::uint32_t next = 0;
  for (std::span rest{phrase.terms}; !rest.empty();) {
    const std::uint32_t position = rest.front().position;
    const std::span stack{rest.begin(),
                          std::ranges::upper_bound(rest, position, {}, &phrase_term::position)};
    rest = rest.subspan(stack.size());
    if (!ends_in_prefix)
      places.insert(places.end(), position - next, "?");
    next = position + 1;
    const char* mark = ends_in_prefix && rest.empty() ? "*" : "";
    const std::string terms =
        listed(stack, " ", [mark](const phrase_term& each) { return each.term + mark; });
    places.push_back(stack.size() == 1 ? terms : fmt::format("({})", terms));
  }
  return fmt::format("{}:\"{}\"{}", phrase.field->name, fmt::join(places, " "),
                     phrase.slop == 0 ? "" : fmt::format("~{}", phrase.slop));
}

std::string describe_node(const match_none_query& /*node*/) {
  return "MatchNoDocsQuery(\"\")";
}

std::string describe_node(const match_all_query& /*node*/) {
  return "*:*";
}

std::string describe_node(const term_query& node) {
  return in_field(*node.field, node.term);
}

std::string describe_node(const synonym_query& node) {
  const auto spell = [&node](const std::string& term) { return in_field(*node.field, term); };
  return fmt::format("Synonym({})", listed(node.terms, " ", spell));
}

std::string describe_node(const blended_query& node) {
  if (node.blend == blended_query::style::spellings)
    return listed(node.terms, " ", [](const boosted_term& each) {
      return with_boost(in_field(*each.field, each.term), each.boost);
    });
  const auto spell = [](const boosted_term& each) {
    const std::string boost = each.boost == 1 ? "" : '^' + java_spelling(each.boost);
    return in_field(*each.field, each.term) + boost;
  };
  return fmt::format("blended(terms:[{}])", listed(node.terms, ", ", spell));
}

std::string describe_node(const combined_query& node) {
  const auto spell = [](const boosted_term& each) {
    return each.boost == 1 ? each.field->name : each.field->name + '^' + java_spelling(each.boost);
  };
  return fmt::format("CombinedFieldQuery(({})({}))", listed(node.terms, " ", spell),
                     node.terms.front().term);
}

std::string describe_node(const phrase_query& node) {
  return spelled_phrase(node, false);
}

std::string describe_node(const phrase_prefix_query& node) {
  return spelled_phrase(node.phrase, true);
}

std::string describe_node(const phrase_graph_query& node) {
  return fmt::format("Paths({})", describe(as_phrases(node)));
}

std::string describe_node(const pattern_query& node) {
  if (node.kind == pattern_query::syntax::regexp)
    return fmt::format("{}:/{}/", node.field->name, node.text);
  return fmt::format("{}:{}{}", node.field->name, node.text,
                     node.kind == pattern_query::syntax::prefix ? "*" : "");
}

std::string describe_node(const fuzzy_query& node) {
  return fmt::format("{}~{}", in_field(*node.field, node.term), node.max_edits);
}

std::string describe_node(const term_set_query& node) {
  std::vector<std::string_view> terms{node.terms.begin(), node.terms.end()};
  std::ranges::sort(terms);
  const auto spell = [&node](std::string_view term) { return spelled(*node.field, term); };
  return fmt::format("{}:({})", node.field->name, listed(terms, " ", spell));
}

std::string describe_node(const term_range_query& node) {
  // A bound just after a term is that term and a zero byte.
  const auto follows_term = [&node](std::string_view bound) {
    return node.field->type == field_type::ip ? bound.size() > ip_address::size
                                              : bound.ends_with('\0');
  };
  const auto spell = [&](std::string_view bound) {
    return spelled(*node.field, bound.substr(0, bound.size() - (follows_term(bound) ? 1 : 0)));
  };
  return fmt::format("{}:{}{} TO {}{}", node.field->name, follows_term(node.from) ? '{' : '[',
                     node.from.empty() ? "*" : spell(node.from),
                     node.below ? spell(*node.below) : "*",
                     !node.below || follows_term(*node.below) ? ']' : '}');
}

std::string describe_node(const number_query& node) {
  const field_mapping& field = *node.field;
  const bool is_set = node.ranges.size() > 1;
  const auto spell = [&](const key_range& range) {
    if (is_set && range.min == range.max)
      return spelled_key(field, range.min);
    return fmt::format("[{} TO {}]", spelled_key(field, range.min), spelled_key(field, range.max));
  };
  if (node.ranges.empty())
    return describe_node(match_none_query{});
  const std::string values = listed(node.ranges, " ", spell);
  return fmt::format("{}:{}", field.name, is_set ? '{' + values + '}' : values);
}

std::string describe_node(const slice_query& node) {
  return fmt::format("SliceQuery[field={}, id={}, max={}]",
                     node.field == nullptr ? id_field : node.field->name, node.id, node.count);
}

std::string describe_node(const exists_query& node) {
  return fmt::format("ConstantScore(FieldExistsQuery [field={}])", node.field->name);
}

std::string describe_node(const bool_query& node) {
  std::vector<std::string> clauses;
  const auto add = [&clauses](const char* mark, const std::vector<query>& group) {
    for (const query& clause : group)
      clauses.push_back(mark + as_clause(clause));
  };
  add("+", node.must);
  add("-", node.must_not);
  add("", node.should);
  add("#", node.filter);
  if (node.minimum_should_match == 0)
    return fmt::to_string(fmt::join(clauses, " "));
  return fmt::format("({})~{}", fmt::join(clauses, " "), node.minimum_should_match);
}

std::string describe_node(const constant_score_query& node) {
  if (node.filter.size() == 1)
    return fmt::format("ConstantScore({})", describe(node.filter.front()));
  const auto spell = [](const query& clause) { return '#' + as_clause(clause); };
  return fmt::format("ConstantScore({})", listed(node.filter, " ", spell));
}

std::string describe_node(const dis_max_query& node) {
  return fmt::format("({}){}", listed(node.clauses, " | ", as_clause),
                     node.tie_breaker == 0 ? "" : '~' + java_spelling(node.tie_breaker));
}

std::string describe_node(const boosting_query& node) {
  return fmt::format("FunctionScoreQuery({}, scored by boost(queryboost(score({}))^{}))",
                     describe(node.clauses[0]), describe(node.clauses[1]),
                     java_spelling(node.negative_boost));
}

std::string describe_node(const nested_query& node) {
  return fmt::format("ToParentBlockJoinQuery ({})", describe(node.clauses.front()));
}

/// For the nodes that are described beside their parsers.
template <class Node>
std::string describe_node(const Node& node) {
  return describe(node);
}

}  // namespace

std::string describe(const query& wanted) {
  return with_boost(std::visit([](const auto& node) { return describe_node(node); }, wanted.node),
                    wanted.boost);
}

}  // namespace troupe
