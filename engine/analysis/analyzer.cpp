#include "engine/analysis/analyzer.hpp"

#include <string>
#include <utility>

#include "engine/analysis/stages.hpp"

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
  for (const auto& filter : token_filters_)
    filter->apply(out);
  out.bytes.append(token_list::slack, '\0');
}

void analyzer::tokenize_filtered(std::string_view text, token_list& out) const {
  std::vector<offset_map> maps(char_filters_.size());
  std::string filtered;
  for (std::size_t stage = 0; stage < maps.size(); ++stage) {
    filtered = char_filters_[stage]->apply(text, maps[stage]);
    text = filtered;
  }
  out.bytes = text;
  tokenizer_->split(text, out);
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
