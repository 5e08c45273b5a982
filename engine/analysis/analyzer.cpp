#include "engine/analysis/analyzer.hpp"

#include "engine/analysis/stages.hpp"

namespace troupe {

analyzer::analyzer(analyzer_chain chain)
    : chain_(std::make_unique<analyzer_chain>(std::move(chain))),
      longest_term_(chain_->splitter->longest_term()) {}

analyzer::~analyzer() = default;

void analyzer::analyze(std::string_view text, token_list& out) const {
  out.tokens.clear();
  out.position_count = 0;
  std::string filtered;
  std::vector<offset_map> maps;
  for (const auto& stage : chain_->char_filters)
    text = filtered = stage->apply(text, text.size() * 16 + 1024, maps.emplace_back());
  out.bytes = text;
  chain_->splitter->split(text, out);
  for (std::size_t stage = maps.size(); stage-- > 0;) {
    for (token& each : out.tokens) {
      each.start = maps[stage].original(each.start);
      each.end = maps[stage].original(each.end);
    }
  }
  for (const auto& stage : chain_->token_filters)
    stage->apply(out);
  out.bytes.append(token_list::slack, '\0');
}

std::size_t analyzer::check(std::string_view text) const {
  return text.size() * weight_ + tokens_per_byte_;
}

std::uint32_t analyzer::position_gap() const noexcept {
  return chain_->position_gap;
}

}  // namespace troupe
