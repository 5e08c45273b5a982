#pragma once

#include <string>
#include <vector>

#include "engine/mapping/source_filter.hpp"

namespace troupe {

/// What to show of each hit.
struct fetch_options {
  /// Whether to show `_id`, `_routing` and `_ignored`.
  bool identity = true;
  bool version = false;
  bool seq_no_primary_term = false;
  source_filter source{};
  /// Names, in which `*` is a wildcard.
  std::vector<std::string> stored_fields{};
};

}  // namespace troupe
