#include "engine/search/nested_selection.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "engine/search/nested_blocks.hpp"
#include "engine/search/planner.hpp"

namespace troupe {
namespace {

/// Answers for single documents from a window of a matcher's bits.
class match_window {
public:
  /// `source` may be null.
  explicit match_window(matcher* source) noexcept : source_(source) {}

  [[nodiscard]] bool contains(doc_id doc) {
    if (source_ == nullptr || doc >= source_->traits().span.to)
      return false;
    if (doc < window_.from || doc >= window_.to) {
      // Callers step back through a block, and then go on to later ones.
      const doc_id from = doc - std::min(doc, size / 4);
      window_ = first_window({from, std::min(from / 64 * 64 + size, source_->traits().span.to)});
      bits_.fill(0);
      source_->fill(window_, bits_.data());
    }
    return test_bit(bits_.data(), doc - window_.from);
  }

private:
  static constexpr doc_id size = 1024;

  matcher* source_;
  doc_range window_;
  std::array<std::uint64_t, size / 64> bits_{};
};

struct level_matchers {
  /// Nothing if the segment has no document there.
  std::optional<nested_level> at;
  match_window filter;
  /// Whether the document at this level that holds the one at hand is chosen.
  bool is_chosen = false;
};

}  // namespace

struct nested_selector::matchers {
  matchers(const view& documents, const segment& data) : blocks(data), terms(documents) {}

  nested_blocks blocks;
  term_lookup terms;
  matcher_pool pool;
  nested_level parents = root_level;
  std::vector<level_matchers> levels;
};

nested_selector::nested_selector(const nested_selection& wanted, const segment& data)
    : matchers_(std::make_unique<matchers>(*wanted.documents, data)) {
  std::size_t index = 0;
  while (&wanted.documents->segments()[index].data() != &data)
    ++index;
  segment_planner planner{*wanted.documents, index, matchers_->terms, matchers_->pool};
  matchers_->parents = matchers_->blocks.level_of(wanted.parent_path).value_or(root_level);
  for (const nested_selection::level& level : wanted.levels)
    matchers_->levels.push_back(
        {matchers_->blocks.level_of(level.path), match_window{planner.plan(level.filter, 0)}});
}

nested_selector::~nested_selector() = default;

std::span<const doc_id> nested_selector::children_of(doc_id parent) {
  children_.clear();
  const nested_blocks& blocks = matchers_->blocks;
  if (blocks.level_at(parent) != matchers_->parents)
    return {};
  std::vector<level_matchers>& levels = matchers_->levels;
  for (level_matchers& level : levels)
    level.is_chosen = false;
  // A document follows those nested in it, so going backward meets each before its children.
  for (doc_id doc = parent, first = blocks.first_held(parent, matchers_->parents); doc-- > first;) {
    for (std::size_t depth = 0; depth < levels.size(); ++depth) {
      level_matchers& level = levels[depth];
      if (level.at != blocks.level_at(doc))
        continue;
      level.is_chosen = (depth == 0 || levels[depth - 1].is_chosen) && level.filter.contains(doc);
      if (level.is_chosen && depth + 1 == levels.size())
        children_.push_back(doc);
    }
  }
  std::reverse(children_.begin(), children_.end());
  return children_;
}

}  // namespace troupe
