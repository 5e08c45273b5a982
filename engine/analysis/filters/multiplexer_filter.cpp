#include <memory>
#include <utility>

#include "engine/analysis/characters.hpp"
#include "engine/analysis/filters/filters.hpp"
#include "engine/analysis/stage_catalog.hpp"
#include "engine/analysis/token_edits.hpp"
#include "engine/base/error.hpp"
#include "engine/base/split.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_branches = 32;

using branch = std::vector<token_filter>;

branch make_branch(const stage_definition& definition, std::string_view names) {
  analyzer_chain chain = *definition.before;
  while (!names.empty()) {
    const std::string_view name = trimmed(take_until(',', names));
    auto found = definition.catalog.find<token_filter>(name, chain, true);
    if (!found)
      throw error{errors::illegal_argument,
                  "Multiplexing filter [{}] refers to undefined tokenfilter [{}]", definition.name,
                  name};
    append_stage(chain, std::move(*found));
  }
  return {chain.filters.begin() + std::ssize(definition.before->filters), chain.filters.end()};
}

/// Sends each token alone through every branch, and stacks what comes out.
void multiplex(const std::vector<branch>& branches, token_list& list) {
  token_writer out{list};
  token_list alone;
  alone.original = list.original;
  std::uint32_t step = 0;
  for (std::size_t index = 0; index < out.input().size(); ++index) {
    const token& source = out.input()[index];
    step += out.step_of(index);
    for (const branch& filters : branches) {
      alone.bytes = list.term(source);
      alone.tokens.assign(1, source);
      alone.tokens.front().term_offset = alone.tokens.front().position = 0;
      alone.position_count = 1;
      for (const token_filter& filter : filters)
        filter.apply(alone);
      std::uint32_t position = 0;
      for (const token& made : alone.tokens) {
        step += made.position - std::exchange(position, made.position);
        token& added = out.add(made, std::exchange(step, 0));
        added.term_offset = source.term_offset;
        added.term_size = source.term_size;
        set_term(list, added, alone.term(made));
      }
    }
  }
  out.finish();
  list.position_count += step;
  list.has_overlapping_grams |= alone.has_overlapping_grams;
}

}  // namespace

token_filter make_multiplexer_filter(const stage_definition& definition) {
  const std::vector<std::string> listed = definition.options.list("filters");
  if (definition.is_branch)
    throw error{errors::illegal_argument, "multiplexer [{}] may not be inside a multiplexer",
                definition.name};
  if (listed.size() > max_branches)
    throw error{errors::illegal_argument, "multiplexer [{}] may have at most [{}] filters",
                definition.name, max_branches};
  const auto branches = std::make_shared<std::vector<branch>>();
  if (definition.options.boolean("preserve_original", true))
    branches->emplace_back();
  if (definition.before == nullptr)
    return {};
  stage_traits traits{
      .growth = unbounded, .weight = listed.size() + 2, .in_synonym_rules = rule_role::refused};
  for (const std::string& names : listed) {
    for (const token_filter& filter : branches->emplace_back(make_branch(definition, names))) {
      traits.weight += filter.traits.weight - 1;
      traits.heeds_keywords |= filter.traits.heeds_keywords;
      traits.is_search_only |= filter.traits.is_search_only;
    }
  }
  return {traits, [branches, drop_repeats = remove_duplicates_filter().apply](token_list& list) {
            multiplex(*branches, list);
            drop_repeats(list);
          }};
}

}  // namespace troupe
