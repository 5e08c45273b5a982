#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/query/query.hpp"

namespace troupe {

/// Describes stretches of positions in a field, by its terms or by the stretches of other rules.
struct interval_rule {
  enum class kind : std::uint8_t {
    nothing,
    /// Each position of any of `terms`.
    terms,
    /// The same for the at most `amount` terms that `pattern` finds. Expanding makes it `terms`.
    pattern,

    any_of,
    /// The parts in order, with nothing between them.
    block,
    ordered,
    unordered,
    /// `amount` intervals of the one part, each the next after the last.
    repeated,
    /// Those of the one part with at most `amount` positions between their own parts.
    max_gaps,
    /// Those of the one part, begun `amount` positions earlier.
    extended,

    // Those of the first part that stand so to one of the second, or to none.
    containing,
    contained_by,
    overlapping,
    not_containing,
    not_contained_by,
    not_overlapping,
    before,
    after,
  };

  /// Whether a document in which that part has no interval has none of this rule.
  [[nodiscard]] bool needs_part(std::size_t index) const noexcept;

  kind is = kind::nothing;
  std::vector<interval_rule> parts{};
  std::uint32_t amount = 0;

  /// Where the terms are, which need not be the field of the query.
  const field_mapping* field = nullptr;
  std::vector<std::string> terms{};
  /// A `pattern_query` or a `term_range_query`.
  std::shared_ptr<const query> pattern{};
  /// How a pattern is described, also once it is expanded; or a repetition that stands alone.
  std::string label{};

  bool operator==(const interval_rule&) const = default;
};

/// Whether it keeps the intervals that stand in some relation to none of its second part.
[[nodiscard]] constexpr bool is_exclusion(interval_rule::kind is) noexcept {
  return is >= interval_rule::kind::not_containing && is <= interval_rule::kind::not_overlapping;
}

/// The length of an interval that counts in full towards a score.
[[nodiscard]] std::int64_t least_length(const interval_rule& rule) noexcept;

/// In Lucene's notation. Terms that are not in `main_field`, which may be null, name theirs.
[[nodiscard]] std::string describe(const interval_rule& rule, const field_mapping* main_field);

/// Visits a rule and all within it, but for those that a match must keep away from.
void for_each_wanted_rule(const interval_rule& rule,
                          absl::FunctionRef<void(const interval_rule&)> visit);

}  // namespace troupe
