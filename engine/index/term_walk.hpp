#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/automaton.hpp"
#include "engine/index/view.hpp"

// Finds the terms that an automaton accepts, reading as little of a dictionary as it can.
namespace troupe {

class term_cursor;

/// Called between the steps of a long walk, which it may end by throwing.
using walk_pace = absl::FunctionRef<void()>;
inline constexpr auto unpaced = [] {};

/// The terms from `first` up to but not including `end`.
struct ordinal_range {
  std::uint32_t first = 0;
  std::uint32_t end = 0;

  [[nodiscard]] std::uint32_t size() const noexcept { return end - first; }
};

/// Leaves `terms` anywhere.
[[nodiscard]] ordinal_range terms_with_prefix(term_cursor& terms, std::string_view prefix);

/// Calls `visit` for each accepted term in order, with the state that accepts it, until that
/// returns false.
void for_each_accepted(term_cursor terms, const automaton& wanted,
                       absl::FunctionRef<bool(const term_cursor&, automaton::state)> visit,
                       walk_pace pace = unpaced);

/// Calls `visit` for each shortest accepted text that follows `lead` in a term, with all the terms
/// in which it does. No such text reaches past a zero byte.
void for_each_accepted_prefix(term_cursor terms, std::string_view lead, const automaton& wanted,
                              absl::FunctionRef<void(std::string_view, ordinal_range)> visit,
                              walk_pace pace = unpaced);

/// About how many nanoseconds `for_each_accepted` takes. Costs two look-ups.
[[nodiscard]] std::uint64_t walk_cost(term_cursor terms, const automaton& wanted);
/// The same for `automaton::from_spelling`, without making the automaton.
[[nodiscard]] std::uint64_t walk_cost(std::uint32_t term_count, const edit_limits& limits) noexcept;

/// Calls `visit` with the field in each segment where it has terms.
void for_each_dictionary(const view& documents, std::string_view field,
                         absl::FunctionRef<void(const field_reader&)> visit);

/// The first `limit` terms of a field, in the order of their bytes, that `wanted` accepts in any
/// segment of the view.
[[nodiscard]] std::vector<std::string> accepted_terms(const view& documents, std::string_view field,
                                                      const automaton& wanted, std::size_t limit,
                                                      walk_pace pace = unpaced);

}  // namespace troupe
