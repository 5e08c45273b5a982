#include "engine/aggregate/significance/term_buckets.hpp"

#include <array>
#include <bit>
#include <cstring>

namespace troupe::aggregate {

term_buckets::term_buckets(memory_account& memory)
    : terms_(memory), buckets_(memory), recent_(memory) {}

term_index term_buckets::add_term(std::string_view term) {
  const term_index number = terms_.add(0, term);
  recent_.resize(terms_.size());
  return number;
}

term_index term_buckets::find_term(std::string_view term) const {
  return terms_.find(0, term).value_or(no_term);
}

term_index term_buckets::number_in(bucket_id bucket) const {
  term_index term = 0;
  std::memcpy(&term, buckets_.key(bucket).data(), sizeof term);
  return term;
}

bucket_id term_buckets::look_up_bucket(bucket_id owner, term_index term) {
  const auto key = std::bit_cast<std::array<char, sizeof term>>(term);
  recent_[term] = {owner, buckets_.add(owner, {key.data(), key.size()})};
  return recent_[term].bucket;
}

}  // namespace troupe::aggregate
