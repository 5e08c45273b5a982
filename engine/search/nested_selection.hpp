#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "engine/index/view.hpp"
#include "engine/query/query.hpp"

namespace troupe {

/// Which nested documents lend their values to a sort. Its queries are expanded and rewritten.
struct nested_selection {
  struct level {
    std::string_view path;
    query filter;
  };

  const view* documents;
  /// Where the sorted documents are. Empty for root documents.
  std::string_view parent_path;
  /// Outermost first. The last has the values, and a document there needs its ancestors chosen too.
  std::vector<level> levels;
  /// Only the first so many that have a value count.
  std::uint32_t max_children;
};

/// Applies a selection to one segment of its view. Borrows both.
class nested_selector {
public:
  nested_selector(const nested_selection& wanted, const segment& data);
  ~nested_selector();

  /// In the order of the source. Valid until the next call.
  [[nodiscard]] std::span<const doc_id> children_of(doc_id parent);

private:
  struct matchers;

  std::unique_ptr<matchers> matchers_;
  std::vector<doc_id> children_;
};

}  // namespace troupe
