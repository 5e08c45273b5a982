#pragma once

#include <string_view>

#include "engine/analysis/token_list.hpp"

namespace troupe {

/// A chain of character filters, a tokenizer and token filters. Any thread may call.
class analyzer {
public:
  /// Replaces what `out` holds with the tokens of `text`, which is valid UTF-8. It cannot fail:
  /// documents are analyzed after their write was acknowledged.
  void analyze(std::string_view text, token_list& out) const;
};

}  // namespace troupe
