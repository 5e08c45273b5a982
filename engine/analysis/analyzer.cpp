#include "engine/analysis/analyzer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/analysis/stages.hpp"
#include "engine/analysis/text_editor.hpp"
#include "engine/analysis/token_edits.hpp"
#include "engine/analysis/tokenizers/tokenizers.hpp"
#include "engine/base/error.hpp"

namespace troupe {
namespace {

template <class Stage>
std::size_t product(const std::vector<Stage>& stages, std::size_t stage_traits::*factor) noexcept {
  std::size_t result = 1;
  for (const Stage& stage : stages)
    result = times(result, stage.traits.*factor);
  return result;
}

}  // namespace

analyzer::analyzer(analyzer_chain chain)
    : chain_(std::make_unique<const analyzer_chain>(std::move(chain))) {
  constexpr std::size_t max_weight = 256;
  const stage_traits& splitter = chain_->splitter.traits;
  const std::size_t text_growth = product(chain_->char_filters, &stage_traits::growth);
  const std::size_t term_growth = product(chain_->filters, &stage_traits::growth);
  longest_term_ = times(chain_->splitter.longest_term, term_growth);
  weight_ =
      std::min(times(splitter.weight, product(chain_->filters, &stage_traits::weight)), max_weight);
  // Each filter may write every term anew, so this bounds the list's bytes as well as its tokens.
  const std::size_t growth =
      times(times(text_growth, splitter.growth), times(term_growth, chain_->filters.size() + 1));
  if (text_growth <= text_editor::max_growth && growth != unbounded)
    tokens_per_byte_ = growth;
}

analyzer::~analyzer() = default;

void analyzer::analyze(std::string_view text, token_list& out) const {
  chain_->tokenize(text, out);
  for (const token_filter& stage : chain_->filters)
    stage.apply(out);
  out.bytes.append(token_list::slack, '\0');
}

std::string analyzer::normalize(std::string_view text) const {
  analyzer_chain whole{.splitter = keyword_tokenizer()};
  for (const char_filter& stage : chain_->char_filters)
    if (stage.traits.normalizes)
      whole.char_filters.push_back(stage);
  token_list list;
  whole.tokenize(text, list);
  for (const token_filter& stage : chain_->filters)
    if (stage.traits.normalizes)
      (stage.apply_singly ? stage.apply_singly : stage.apply)(list);
  return std::string{list.term(list.tokens.front())};
}

std::size_t analyzer::check(std::string_view text) const {
  if (tokens_per_byte_ != 0 && times(text.size() + 1, tokens_per_byte_) <= max_added_tokens)
    return (text.size() + 1) * weight_;
  token_list list;
  analyze(text, list);
  return std::max<std::size_t>(list.tokens.size(), list.position_count);
}

std::uint32_t analyzer::position_gap() const noexcept {
  return chain_->position_gap;
}

std::optional<shingle_sizes> analyzer::shingles() const noexcept {
  for (const token_filter& stage : chain_->filters)
    if (stage.traits.shingles)
      return stage.traits.shingles;
  return std::nullopt;
}

void analyzer::require_fit_for_indexing(std::string_view name) const {
  std::vector<std::string_view> unfit;
  for (const token_filter& stage : chain_->filters)
    if (stage.traits.is_search_only)
      unfit.emplace_back(stage.name);
  if (!unfit.empty())
    throw error{errors::mapper_parsing,
                "analyzer [{}] contains filters [{}] that are not allowed to run in index time "
                "mode.",
                name, fmt::join(unfit, ", ")};
}

}  // namespace troupe
