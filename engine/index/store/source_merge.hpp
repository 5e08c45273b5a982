#pragma once

#include <string>

#include "engine/base/json.hpp"

namespace troupe {

struct merged_source {
  std::string json;
  /// False if every value of the changes was there already.
  bool changed = false;
};

/// A partial update of one object by another: objects merge recursively, and anything else is
/// replaced. Members keep their order, new ones follow, and values keep their spelling.
[[nodiscard]] merged_source merge_sources(const json_value& source, const json_value& changes);

}  // namespace troupe
