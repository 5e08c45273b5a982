#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace troupe {

struct field_statistics {
  /// The documents with at least one token in the field, deleted ones included.
  std::uint64_t doc_count = 0;
  std::uint64_t token_count = 0;
  /// How many documents hold each term.
  std::map<std::string, std::uint64_t, std::less<>> doc_frequencies;
};

/// What BM25 needs to know of a collection, by field, for the terms of one query. The statistics of
/// several shards are the sums of their numbers.
using statistics = std::map<std::string, field_statistics, std::less<>>;

}  // namespace troupe
