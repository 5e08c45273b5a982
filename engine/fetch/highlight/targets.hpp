#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {
class view;
struct field_mapping;
struct query;
}  // namespace troupe

namespace troupe::highlighting {

/// What may stand at one position of a target.
struct target_slot {
  std::vector<std::string> terms{};
  /// If set, it says how well any term fits: 0 for not at all, and at most 1.
  std::function<float(std::string_view)> pattern{};
  std::uint32_t position = 0;
};

/// A term, a pattern or a phrase that a query looks for.
struct target {
  [[nodiscard]] bool is_phrase() const noexcept { return slots.size() > 1; }

  const field_mapping* field;
  std::vector<target_slot> slots;
  float boost = 1;
  std::uint32_t slop = 0;
  /// Even if it has one word, a passage is scored by each of the terms that complete it.
  bool is_phrase_prefix = false;
};

/// All that `wanted` looks for in texts, in its order and each once, whether or not the clause
/// around it matches. What it excludes is left out. Borrows only the mapping.
[[nodiscard]] std::vector<target> targets_of(const query& wanted, const view& documents);

}  // namespace troupe::highlighting
