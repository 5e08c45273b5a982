#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "engine/query/interval_rule.hpp"

namespace troupe {

class work_limit;

/// The positions from `start` to `end`, both included.
struct interval {
  [[nodiscard]] std::int64_t length() const noexcept { return end - start + 1; }

  std::int64_t start;
  std::int64_t end;
  /// How many of them lie between its parts. Negative if those overlap.
  std::int64_t gaps = 0;
};

/// Finds the minimal intervals of an expanded rule in one document: those that contain no other.
/// Every rule's intervals are therefore in the order of both their starts and their ends, and each
/// operator is one sweep over those of its parts (Boldi and Vigna's semantics). Borrows the rule.
class interval_finder {
public:
  /// Gives the ascending positions of one of `leaves`.
  using position_source = absl::FunctionRef<std::span<const std::uint32_t>(std::size_t leaf)>;

  explicit interval_finder(const interval_rule& rule);

  /// The rules of kind `terms`, each once.
  [[nodiscard]] const std::vector<const interval_rule*>& leaves() const noexcept { return leaves_; }
  [[nodiscard]] std::size_t leaf_of(const interval_rule& rule) const { return indices_.at(&rule); }

  /// Valid until the next call.
  [[nodiscard]] std::span<const interval> find(position_source positions, work_limit& limit);

  /// A rule, with room for its intervals.
  struct node {
    const interval_rule* rule;
    std::size_t leaf = 0;
    std::vector<node> parts{};
    std::vector<interval> found{};
    /// How far the sweep of the rule above has come in `found`.
    std::size_t at = 0;
  };

private:
  struct by_terms {
    bool operator()(const interval_rule* left, const interval_rule* right) const noexcept;
  };

  [[nodiscard]] node compile(const interval_rule& rule);

  std::vector<const interval_rule*> leaves_;
  std::map<const interval_rule*, std::size_t, by_terms> indices_;
  node root_;
};

}  // namespace troupe
