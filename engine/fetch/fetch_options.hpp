#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/mapping/source_filter.hpp"

namespace troupe {

struct highlight_request;
struct wanted_fields;

/// What to show of each hit.
struct fetch_options {
  /// Whether to show `_id`, `_routing` and `_ignored`.
  bool identity = true;
  bool version = false;
  bool seq_no_primary_term = false;
  bool explain = false;
  /// Whether `matched_queries` gives a score with each name.
  bool named_scores = false;
  source_filter source{};
  /// Names, in which `*` is a wildcard.
  std::vector<std::string> stored_fields{};
  /// `fields` and `docvalue_fields`. Null if there are none.
  std::shared_ptr<const wanted_fields> fields{};
  /// Null if nothing is to be highlighted.
  std::shared_ptr<const highlight_request> highlight{};
};

}  // namespace troupe
