#pragma once

#include <absl/functional/function_ref.h>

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
    /// The same for the terms that `pattern` finds. Expanding makes it `terms`.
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

  kind is = kind::nothing;
  std::vector<interval_rule> parts{};
  std::uint32_t amount = 0;

  /// Where the terms are, which need not be the field of the query.
  const field_mapping* field = nullptr;
  std::vector<std::string> terms{};
  /// A `pattern_query`, a `fuzzy_query` or a `term_range_query`.
  std::shared_ptr<const query> pattern{};
  /// How a pattern is described. It stays when the pattern is expanded.
  std::string label{};

  bool operator==(const interval_rule&) const = default;
};

/// Visits the terms of an expanded rule, but for those that a match must keep away from.
void for_each_term(const interval_rule& rule,
                   absl::FunctionRef<void(const field_mapping&, std::string_view)> visit);

}  // namespace troupe
