#pragma once

#include <vector>

namespace troupe {

class mapping;
struct field_mapping;

/// One of the keys by which an index orders the documents of each segment.
struct index_sort_key {
  const field_mapping* field;
  bool descending;
  bool use_greatest;
  bool missing_first;
};

/// What the settings `index.sort.*` ask for. Borrows the mapping. Throws a 400 if they do not fit
/// it, which `mapping::create` has ruled out.
[[nodiscard]] std::vector<index_sort_key> index_sort_of(const mapping& fields);

}  // namespace troupe
