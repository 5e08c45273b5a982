// The filters that shield terms from stemmers.

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <memory>

#include "engine/analysis/characters.hpp"
#include "engine/analysis/filters/filters.hpp"
#include "engine/analysis/token_edits.hpp"
#include "engine/base/error.hpp"
#include "engine/base/split.hpp"

namespace troupe {

token_filter keyword_marker_filter(const word_set& words) {
  return {{.heeds_keywords = true}, [words](token_list& list) {
            for (token& each : list.tokens)
              each.is_keyword = each.is_keyword || words.contains(list.term(each));
          }};
}

token_filter make_keyword_marker_filter(const stage_definition& definition) {
  const auto words = definition.words("keywords");
  const bool has_pattern = definition.options.contains("keywords_pattern");
  if (words && has_pattern)
    throw error{errors::illegal_argument,
                "cannot specify both `keywords_pattern` and `keywords` or `keywords_path`"};
  if (has_pattern)
    return keyword_pattern_filter(definition.options.text("keywords_pattern"));
  if (!words)
    throw error{errors::illegal_argument,
                "keyword filter requires either `keywords`, `keywords_path`, or "
                "`keywords_pattern` to be configured"};
  return keyword_marker_filter(word_set{*words, definition.options.boolean("ignore_case", false)});
}

token_filter keyword_repeat_filter() {
  return {
      {.growth = 2, .weight = 2, .heeds_keywords = true, .in_synonym_rules = rule_role::skipped},
      [](token_list& list) {
        token_writer out{list};
        for (const token& each : out.input()) {
          out.add(each).is_keyword = true;
          out.add(each).is_keyword = false;
        }
      }};
}

token_filter stemmer_override_filter(const std::vector<std::string>& rules) {
  const auto stems = std::make_shared<absl::flat_hash_map<std::string, std::string>>();
  std::size_t growth = 1;
  for (const std::string& rule : rules) {
    if (is_comment_among_rules(rule))
      continue;
    const auto refuse_if = [&rule](bool is_invalid) {
      if (is_invalid)
        throw error{errors::illegal_argument, "Invalid keyword override rule:{}", rule};
    };
    refuse_if(rule.find("=>") == std::string::npos || rule.find("=>") != rule.rfind("=>"));
    rule_sides sides = split_rule(rule);
    refuse_if(sides.right.empty() || sides.right.find(',') != std::string_view::npos ||
              sides.left.ends_with(','));
    while (!sides.left.empty()) {
      const std::string_view word = trimmed(take_until(',', sides.left));
      refuse_if(word.empty());
      stems->try_emplace(std::string{word}, sides.right);
      growth = std::max(growth, (sides.right.size() + word.size() - 1) / word.size());
    }
  }
  return {{.growth = growth, .heeds_keywords = true}, [stems](token_list& list) {
            for (token& each : list.tokens) {
              const std::string_view term = list.term(each);
              const auto found = stems->find(absl::string_view{term.data(), term.size()});
              if (found == stems->end() || each.is_keyword)
                continue;
              set_term(list, each, found->second);
              each.is_keyword = true;
            }
          }};
}

token_filter make_stemmer_override_filter(const stage_definition& definition) {
  const auto rules = definition.words("rules");
  if (!rules)
    throw error{errors::illegal_argument,
                "stemmer override filter requires either `rules` or `rules_path` to be configured"};
  return stemmer_override_filter(*rules);
}

}  // namespace troupe
