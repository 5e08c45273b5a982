#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/aggregate/memory.hpp"
#include "engine/aggregate/terms/owned_terms.hpp"

namespace troupe::aggregate {

using term_index = std::uint32_t;

/// Numbers terms, and the buckets that they have under owners, each from 0 as they come.
class term_buckets {
public:
  static constexpr term_index no_term = ~term_index{0};

  explicit term_buckets(memory_account& memory);

  term_index add_term(std::string_view term);
  /// `no_term` if it was never added.
  [[nodiscard]] term_index find_term(std::string_view term) const;
  /// Valid until the next `add_term`.
  [[nodiscard]] std::string_view term(term_index number) const { return terms_.key(number); }
  [[nodiscard]] term_index term_count() const noexcept {
    return static_cast<term_index>(terms_.size());
  }

  bucket_id add_bucket(bucket_id owner, term_index term) {
    const recent_bucket& recent = recent_[term];
    return recent.owner == owner ? recent.bucket : look_up_bucket(owner, term);
  }
  [[nodiscard]] term_index number_in(bucket_id bucket) const;
  [[nodiscard]] std::string_view term_in(bucket_id bucket) const { return term(number_in(bucket)); }
  [[nodiscard]] std::vector<bucket_id> buckets_of(bucket_id owner) const {
    return buckets_.terms_of(owner);
  }

private:
  static constexpr bucket_id no_bucket = ~bucket_id{0};

  struct recent_bucket {
    bucket_id owner = no_bucket;
    bucket_id bucket = no_bucket;
  };

  bucket_id look_up_bucket(bucket_id owner, term_index term);

  /// All under one owner.
  owned_terms terms_;
  /// Their keys are the bytes of a `term_index`.
  owned_terms buckets_;
  /// By term. Spares the hash table while the owner stays the same.
  counted_vector<recent_bucket> recent_;
};

}  // namespace troupe::aggregate
