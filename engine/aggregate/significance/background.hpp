#pragma once

#include <cstdint>
#include <string_view>

#include "engine/aggregate/collector.hpp"
#include "engine/aggregate/significance/term_buckets.hpp"

namespace troupe {
struct field_mapping;
}

namespace troupe::aggregate {

/// The documents of a shard that significance is judged against, and how many have each term.
/// Without a filter these are all, and as in Elasticsearch they include nested and deleted ones.
class background_set {
public:
  /// `filter` may be null. Borrows `terms`.
  background_set(std::string_view field, const json_value* filter, const aggregation& reader,
                 const term_buckets& terms, shard_scope& shard);

  [[nodiscard]] std::int64_t size() const noexcept { return size_; }
  [[nodiscard]] std::int64_t frequency(term_index term);

private:
  static constexpr std::uint32_t unknown = ~std::uint32_t{0};

  /// Takes the view's numbers.
  [[nodiscard]] bool holds(doc_id doc) const noexcept {
    return (members_[doc / 64] >> (doc % 64) & 1) != 0;
  }
  [[nodiscard]] std::uint32_t count_in_postings(std::string_view term) const;
  /// Counts all terms that are known so far, in one pass.
  void count_in_column();

  std::string_view name_;
  const field_mapping* field_;
  const aggregation& reader_;
  const term_buckets& terms_;
  shard_scope& shard_;
  bool is_filtered_;
  /// A bit for each document, if it is filtered.
  counted_vector<std::uint64_t> members_;
  std::int64_t size_ = 0;
  bucket_array<std::uint32_t> frequencies_;
};

}  // namespace troupe::aggregate
