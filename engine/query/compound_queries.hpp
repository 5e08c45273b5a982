#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "engine/query/query.hpp"

// Ways to join the queries that a text gives rise to. Each counts its clauses against the limit.
// The shape of the result matters: `minimum_should_match` applies only to an outermost `bool`.
namespace troupe {

class query_reader;

/// Throws a 400 unless it lies between 0 and 1.
[[nodiscard]] float checked_tie_breaker(float tie_breaker);

/// A `dis_max`, unless there is only one clause.
[[nodiscard]] query best_of(query_reader& reader, std::vector<query> clauses, float tie_breaker);

/// A `bool` of `must` or of `should` clauses, even if there is only one.
[[nodiscard]] query joined(query_reader& reader, std::vector<query> clauses, bool needs_all);

/// A `bool` of `should` clauses, unless there is only one.
[[nodiscard]] query either_of(query_reader& reader, std::vector<query> clauses);

/// Applies a `minimum_should_match` rule, if there is one and `wanted` is a `bool`.
void require_minimum(query& wanted, std::optional<std::string_view> rule);

}  // namespace troupe
