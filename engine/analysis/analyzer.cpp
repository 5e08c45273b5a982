#include "engine/analysis/analyzer.hpp"

#include <string>
#include <utility>

#include "engine/analysis/stages.hpp"
#include "engine/base/error.hpp"

namespace troupe {

analyzer::analyzer(std::vector<std::shared_ptr<const char_filter>> char_filters,
                   std::shared_ptr<const tokenizer> splitter,
                   std::vector<std::shared_ptr<const token_filter>> token_filters,
                   std::uint32_t position_gap)
    : char_filters_(std::move(char_filters)),
      tokenizer_(std::move(splitter)),
      token_filters_(std::move(token_filters)),
      position_gap_(position_gap) {}

void analyzer::analyze(std::string_view text, token_list& out) const {
  out.tokens.clear();
  out.position_count = 0;
  if (char_filters_.empty()) {
    out.bytes = text;
    tokenizer_->split(text, out);
  } else {
    tokenize_filtered(text, out);
  }
  for (const auto& stage : token_filters_)
    stage->apply(out);
  out.bytes.append(token_list::slack, '\0');
}

std::size_t analyzer::check(std::string_view text) const {
  std::vector<offset_map> maps;
  return char_filters_.empty() ? text.size() : filter(text, maps).size();
}

std::string analyzer::filter(std::string_view text, std::vector<offset_map>& maps) const {
  constexpr std::size_t max_growth = 16;
  constexpr std::size_t spare_bytes = 1024;
  const std::size_t original_size = text.size();
  const std::size_t limit = original_size * max_growth + spare_bytes;
  std::string filtered;
  for (const auto& stage : char_filters_) {
    filtered = stage->apply(text, limit, maps.emplace_back());
    if (filtered.size() > limit)
      throw error{errors::illegal_argument,
                  "character filters expand a text of [{}] bytes past the limit of [{}]",
                  original_size, limit};
    text = filtered;
  }
  return filtered;
}

void analyzer::tokenize_filtered(std::string_view text, token_list& out) const {
  std::vector<offset_map> maps;
  const std::string filtered = filter(text, maps);
  out.bytes = filtered;
  tokenizer_->split(filtered, out);
  for (std::size_t stage = maps.size(); stage-- > 0;) {
    for (token& each : out.tokens) {
      each.start = maps[stage].original(each.start);
      each.end = maps[stage].original(each.end);
    }
  }
}

std::size_t analyzer::longest_term() const noexcept {
  return tokenizer_->longest_term();
}

}  // namespace troupe
