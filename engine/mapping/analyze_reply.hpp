#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace troupe {

class analyzer;

struct analyze_input {
  std::vector<std::string> texts;
  std::uint32_t position_gap;
  /// Any stage that is shown may make this many. More throw a 400.
  std::size_t max_tokens;
};

/// The reply of `_analyze`.
[[nodiscard]] std::string list_tokens(const analyzer& stages, const analyze_input& input);
/// The same with `explain`. Of a token's further `attributes`, it shows all unless some are named.
[[nodiscard]] std::string explain_tokens(const analyzer& stages, const analyze_input& input,
                                         const std::vector<std::string>& attributes);

}  // namespace troupe
