#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/query/interval_rule.hpp"

// Makes rules of rules. Only minimal intervals are found, so a long alternative would be hidden by
// a short one within it, even where only the long one fits what is around it. Such alternatives are
// multiplied out, in the places where Lucene does it, since scores depend on that. Each function
// throws a 400 if the result would have more terms than a query may have clauses.
namespace troupe {

using rule_list = std::vector<interval_rule>;

enum class interval_order : std::uint8_t { unordered, ordered, unordered_no_overlap };

/// How many terms and patterns it has, counting repeats.
[[nodiscard]] std::size_t leaf_count(const interval_rule& rule) noexcept;
/// Throws the 400 if that many are too many.
void require_room(std::size_t leaves);

[[nodiscard]] interval_rule either_of(rule_list alternatives);
/// `max_gaps` is -1 for no limit.
[[nodiscard]] interval_rule all_of(rule_list parts, interval_order order, std::int64_t max_gaps);
/// `relation` is `containing` or a later kind.
[[nodiscard]] interval_rule related_to(interval_rule::kind relation, interval_rule own,
                                       interval_rule other);
/// Takes in the positions of `dropped` words before it.
[[nodiscard]] interval_rule extended_by(std::uint32_t dropped, interval_rule own);

}  // namespace troupe
