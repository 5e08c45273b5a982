#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "engine/analysis/index_analysis.hpp"
#include "engine/base/json.hpp"

namespace troupe {

inline token_list analyzed(const analyzer& chain, std::string_view text) {
  token_list list;
  chain.analyze(text, list);
  return list;
}

inline std::string terms(const analyzer& chain, std::string_view text) {
  const token_list list = analyzed(chain, text);
  std::string joined;
  for (const token& each : list.tokens)
    joined += fmt::format("[{}]", list.term(each));
  return joined;
}

inline settings analysis_settings(std::string_view analysis) {
  const json_document json{
      fmt::format(R"({{"index.max_ngram_diff":1000,"index.analysis":{}}})", analysis)};
  return settings::from_json(json.root());
}

inline index_analysis defined(std::string_view analysis) {
  return index_analysis{analysis_settings(analysis)};
}

}  // namespace troupe
