#include "engine/search/expansion.hpp"

#include <algorithm>
#include <limits>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "engine/base/likeness.hpp"
#include "engine/index/format/field_reader.hpp"
#include "engine/index/term_walk.hpp"
#include "engine/query/pattern_queries.hpp"
#include "engine/search/pacer.hpp"

namespace troupe {
namespace {

using method = term_rewrite::method;

constexpr std::size_t max_clauses = query_reader::max_clauses;
/// Of the fuzzy terms that give all matches one score.
constexpr std::size_t max_unscored_spellings = 65'536;

// In nanoseconds.
constexpr std::uint64_t spelling_automaton_cost_per_byte = 5000;
constexpr std::uint64_t chosen_term_cost = 300;
constexpr std::uint64_t other_expansion_cost = 1'000'000;

bool keeps_top_terms(method how) noexcept {
  return how >= method::top_terms;
}

/// How many terms to look for. Where all are wanted, that is one more than may be.
std::size_t terms_sought(term_rewrite rewrite) noexcept {
  if (keeps_top_terms(rewrite.how))
    return std::min<std::size_t>(rewrite.size, max_clauses);
  return (rewrite.how == method::constant_score ? max_unscored_spellings : max_clauses) + 1;
}

/// The best few spellings: the likest, and among equals the first by their bytes.
class best_spellings {
public:
  explicit best_spellings(std::size_t size) noexcept : size_(size) {}

  void offer(std::string_view term, float likeness) {
    if (kept_.size() == size_) {
      const auto& [unlikeness, worst] = *kept_.rbegin();
      if (std::pair{-likeness, term} >= std::pair{unlikeness, std::string_view{worst}})
        return;
    }
    kept_.emplace(-likeness, term);
    if (kept_.size() > size_)
      kept_.erase(std::prev(kept_.end()));
  }

  /// In the order of their bytes.
  [[nodiscard]] std::vector<boosted_term> terms(const field_mapping& field) const {
    std::vector<boosted_term> chosen;
    chosen.reserve(kept_.size());
    for (const auto& [unlikeness, term] : kept_)
      chosen.push_back({&field, term, std::max(0.0F, -unlikeness)});
    std::ranges::sort(chosen, {}, &boosted_term::term);
    return chosen;
  }

private:
  std::size_t size_;
  std::set<std::pair<float, std::string>> kept_;
};

query as_clauses(const field_mapping& field, std::vector<boosted_term> terms, method how) {
  if (terms.empty())
    return {};
  if (how == method::top_terms_blended_freqs)
    return {blended_query{std::move(terms)}};
  if (how == method::constant_score || how == method::constant_score_boolean) {
    term_set_query any{&field, {}};
    for (boosted_term& each : terms)
      any.terms.push_back(std::move(each.term));
    return {std::move(any)};
  }
  bool_query any;
  for (boosted_term& each : terms) {
    if (how == method::top_terms_boost)
      any.should.push_back({term_set_query{&field, {std::move(each.term)}}, each.boost});
    else
      any.should.push_back({term_query{&field, std::move(each.term)}, each.boost});
  }
  return {std::move(any)};
}

class expander {
public:
  expander(const view& documents, walk_pace pace) noexcept : documents_(documents), pace_(pace) {}

  void expand(query& wanted) {
    std::visit([&](const auto& node) { expand(wanted, node); }, wanted.node);
    for_each_clause(wanted, [this](query& clause, clause_role /*role*/) { expand(clause); });
  }

private:
  /// `node` is that of `wanted`, and so is gone afterwards.
  template <class Node>
  void expand(query& wanted, const Node& node) {
    if constexpr (requires { expand_node(node, documents_); })
      replace(wanted, expand_node(node, documents_));
  }

  void expand(query& wanted, const pattern_query& node) {
    if (node.rewrite.how == method::constant_score)
      return;
    std::vector<boosted_term> terms;
    for (std::string& term : accepted_terms(documents_, node.field->name, *node.accepted,
                                            terms_sought(node.rewrite), pace_))
      terms.push_back({node.field, std::move(term)});
    count_clauses(terms.size());
    replace(wanted, as_clauses(*node.field, std::move(terms), node.rewrite.how));
  }

  void expand(query& wanted, const fuzzy_query& node) {
    std::vector<boosted_term> terms = spellings(node);
    if (node.rewrite.how != method::constant_score)
      count_clauses(terms.size());
    else if (unscored_spellings_ += terms.size(); unscored_spellings_ > max_unscored_spellings)
      throw error{errors::too_many_clauses,
                  "The fuzzy terms of a query may match at most [{}] terms",
                  max_unscored_spellings};
    replace(wanted, as_clauses(*node.field, std::move(terms), node.rewrite.how));
  }

  void expand(query& wanted, const phrase_prefix_query& node) {
    phrase_query phrase = node.phrase;
    const std::uint32_t last = phrase.terms.back().position;
    std::erase_if(phrase.terms, [last](const phrase_term& each) { return each.position == last; });
    const std::set<std::string> endings = completions(node);
    count_clauses(endings.size());
    if (endings.empty() || phrase.terms.empty()) {
      std::vector<boosted_term> terms;
      terms.reserve(endings.size());
      for (const std::string& term : endings)
        terms.push_back({phrase.field, term});
      return replace(wanted, as_clauses(*phrase.field, std::move(terms), method::scoring_boolean));
    }
    for (const std::string& term : endings)
      phrase.terms.push_back({term, last});
    replace(wanted, {std::move(phrase)});
  }

  [[nodiscard]] std::vector<boosted_term> spellings(const fuzzy_query& node) const {
    if (terms_sought(node.rewrite) == 0)
      return {};
    const automaton wanted = spellings_of(node);
    const std::size_t length = letter_count(node.term);
    best_spellings best{terms_sought(node.rewrite)};
    const auto offer = [&](const term_cursor& terms, automaton::state reached) {
      best.offer(terms.term(),
                 spelling_likeness(wanted.edits(reached), length, letter_count(terms.term())));
      return true;
    };
    for_each_dictionary(documents_, node.field->name, [&](const field_reader& reader) {
      for_each_accepted(reader.terms(), wanted, offer, pace_);
    });
    return best.terms(*node.field);
  }

  /// As in Elasticsearch, a prefix adds a term even to a set that is just full.
  [[nodiscard]] std::set<std::string> completions(const phrase_prefix_query& node) const {
    const std::size_t most = std::min<std::size_t>(node.max_expansions, max_clauses + 1);
    std::set<std::string> found;
    for (const phrase_term& prefix : node.phrase.terms) {
      if (prefix.position != node.phrase.terms.back().position || found.size() > most)
        continue;
      for (std::string& term :
           accepted_terms(documents_, node.phrase.field->name, automaton::from_prefix(prefix.term),
                          std::max<std::size_t>(most, 1), pace_)) {
        found.insert(std::move(term));
        if (found.size() >= most)
          break;
      }
    }
    return found;
  }

  static void replace(query& wanted, query expanded) {
    wanted = boosted(std::move(expanded), wanted.boost);
  }

  void count_clauses(std::size_t count) {
    pace_();
    clauses_ += count;
    if (clauses_ > max_clauses)
      throw error{errors::too_many_clauses,
                  "Query expands to too many clauses; maxClauseCount is set to {}", max_clauses};
  }

  const view& documents_;
  walk_pace pace_;
  std::size_t clauses_ = 0;
  std::size_t unscored_spellings_ = 0;
};

template <class Node>
std::uint64_t cost_of(const Node& node, const view& documents) {
  return requires {
    expand_node(node, documents);
  }
  ? other_expansion_cost : 0;
}

std::uint64_t cost_of(const pattern_query& node, const view& documents) {
  std::uint64_t cost = 0;
  for_each_dictionary(documents, node.field->name, [&](const field_reader& reader) {
    cost += walk_cost(reader.terms(), *node.accepted);
  });
  return cost;
}

std::uint64_t cost_of(const fuzzy_query& node, const view& documents) {
  std::uint64_t cost = node.term.size() * node.max_edits * spelling_automaton_cost_per_byte;
  for_each_dictionary(documents, node.field->name, [&](const field_reader& reader) {
    cost += walk_cost(reader.terms().term_count(), {node.max_edits, node.prefix_length});
  });
  return cost;
}

std::uint64_t cost_of(const phrase_prefix_query& node, const view& documents) {
  return documents.segments().size() * chosen_term_cost *
         std::min<std::uint64_t>(node.max_expansions, max_clauses);
}

std::uint64_t total_cost(const query& wanted, const view& documents) {
  std::uint64_t cost =
      std::visit([&](const auto& node) { return cost_of(node, documents); }, wanted.node);
  for_each_clause(wanted, [&](const query& clause, clause_role /*role*/) {
    cost += total_cost(clause, documents);
  });
  return cost;
}

}  // namespace

query expand(query wanted, const view& documents, pacer* pace) {
  const auto step = [pace] {
    if (pace != nullptr)
      pace->step();
  };
  expander{documents, step}.expand(wanted);
  return wanted;
}

std::uint64_t expansion_cost(const query& wanted, const view& documents) {
  return total_cost(wanted, documents) / 1000;
}

}  // namespace troupe
