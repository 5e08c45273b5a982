#include "engine/search/nested_matcher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "engine/search/explanation.hpp"
#include "engine/search/planner.hpp"

namespace troupe {
namespace {

using scoring = nested_query::scoring;

/// The scores of one parent's matching children.
class child_scores {
public:
  void add(float score, scoring mode) noexcept {
    if (count_++ == 0)
      value_ = score;
    else if (mode == scoring::min)
      value_ = std::min<double>(value_, score);
    else if (mode == scoring::max)
      value_ = std::max<double>(value_, score);
    else
      value_ += score;
  }

  [[nodiscard]] float combined(scoring mode) const noexcept {
    return static_cast<float>(mode == scoring::avg ? value_ / count_ : value_);
  }

private:
  double value_ = 0;
  std::uint32_t count_ = 0;
};

/// Gathers ascending children into their parents, each known by a `Key`.
template <class Key>
class parent_batch {
public:
  parent_batch(Key* keys, scoring mode) noexcept : keys_(keys), mode_(mode) {}

  [[nodiscard]] std::size_t size() const noexcept { return size_; }

  void add(Key parent, float score) noexcept {
    if (size_ == 0 || keys_[size_ - 1] != parent)
      keys_[size_++] = parent;
    scores_[size_ - 1].add(score, mode_);
  }

  /// `scores` may be null.
  std::size_t finish(float* scores) const noexcept {
    for (std::size_t i = 0; scores != nullptr && i < size_; ++i)
      scores[i] = scores_[i].combined(mode_);
    return size_;
  }

private:
  Key* keys_;
  scoring mode_;
  std::size_t size_ = 0;
  std::array<child_scores, block_size> scores_;
};

/// Offers `source` the children of `parents`, a batch at a time, and calls `take` with each match,
/// its score (0 unless `scored`) and its parent's place.
template <class Take>
void probe_children(const nested_join& join, doc_batch parents, matcher& source, bool scored,
                    Take take) {
  block_array<doc_id> children;
  block_array<batch_place> owners;
  block_array<batch_place> places;
  block_array<float> scores{};
  std::size_t size = 0;
  const auto flush = [&] {
    const doc_batch batch{children.data(), size};
    const std::size_t count = scored ? source.score(batch, places.data(), scores.data())
                                     : source.select(batch, places.data());
    for (std::size_t i = 0; i < count; ++i)
      take(children[places[i]], scores[i], owners[places[i]]);
    size = 0;
  };
  for (std::size_t place = 0; place < parents.size(); ++place) {
    const doc_id parent = parents[place];
    if (join.blocks.level_at(parent) != join.parent_level)
      continue;
    const doc_range reach = join.reach_of({parent, parent + 1}).within(source.traits().span);
    for (doc_id child = reach.from; child < reach.to; ++child) {
      children[size] = child;
      owners[size] = static_cast<batch_place>(place);
      size += join.blocks.level_at(child) == join.child_level ? 1 : 0;
      if (size == block_size)
        flush();
    }
  }
  if (size > 0)
    flush();
}

matcher_traits traits_of_parents(const nested_join& join, const matcher_traits& children) {
  constexpr std::uint64_t nanoseconds_per_child = 3;
  return {.span = {children.span.from, join.blocks.holder_of(children.span.to - 1, root_level) + 1},
          .matches = children.matches,
          .work = children.work + children.matches * nanoseconds_per_child,
          .count = std::max(children.count, matcher_traits::counting::cheaper)};
}

/// No parent scores higher whose children lie in `reach` and score at most `best`.
float bound_for(scoring mode, float best, doc_range reach) noexcept {
  if (mode != scoring::sum)
    return best;
  return static_cast<float>(
      std::min<double>(best * (reach.size() + 1.0), std::numeric_limits<float>::max()));
}

/// The parents of another matcher's matches. Unless scores are summed, a parent cannot beat its
/// best child, so the children are pruned by the parents' threshold.
class nested_matcher final : public matcher {
public:
  nested_matcher(const nested_join& join, matcher& children, scoring mode)
      : matcher(traits_of_parents(join, children.traits()),
                bound_for(mode, children.best_score(), children.traits().span)),
        join_(join),
        children_(children),
        mode_(mode) {}

  std::size_t next(doc_range& range, doc_id* docs) override {
    return gather(range, 0, docs, nullptr);
  }

  std::size_t select(doc_batch docs, batch_place* places) override {
    return score(docs, places, nullptr);
  }

  /// `scores` may be null.
  std::size_t score(doc_batch docs, batch_place* places, float* scores) override {
    parent_batch<batch_place> found{places, mode_};
    probe_children(
        join_, docs, children_, scores != nullptr && best_score() > 0,
        [&found](doc_id /*child*/, float score, batch_place parent) { found.add(parent, score); });
    return found.finish(scores);
  }

  std::size_t next_scored(doc_range& range, float least, doc_id* docs, float* scores) override {
    if (best_score() == 0 || best_score() < least)
      return matcher::next_scored(range, least, docs, scores);
    if (least <= 0 || mode_ == scoring::sum)
      return gather(range, 0, docs, scores);
    std::size_t count = gather(range, least, docs, scores);
    if (mode_ == scoring::max || count == 0)
      return count;
    // The children that were passed over count too, so score the promising parents afresh.
    block_array<batch_place> places;
    count = keep_reaching(least, count, docs, scores);
    return score({docs, count}, places.data(), scores);
  }

  [[nodiscard]] float best_score_in(doc_range range) override {
    const doc_range reach = join_.reach_of(range.within(traits().span));
    if (reach.empty())
      return 0;
    return std::min(best_score(), bound_for(mode_, children_.best_score_in(reach), reach));
  }

private:
  /// Children that were passed over score below `least`, so they cannot lift a parent to it.
  static std::size_t keep_reaching(float least, std::size_t count, doc_id* docs,
                                   const float* scores) noexcept {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i)
      if (scores[i] >= least)
        docs[kept++] = docs[i];
    return kept;
  }

  /// Reads one batch of children, and then on to the end of the parent in which that ends.
  std::size_t gather(doc_range& range, float least, doc_id* docs, float* scores) {
    const doc_range parents = range.within(traits().span);
    doc_range rest = join_.reach_of(parents).within(children_.traits().span);
    if (rest.empty()) {
      range.from = range.to;
      return 0;
    }
    parent_batch<doc_id> found{docs, mode_};
    read_children(rest, parents.to, least, scores != nullptr, found);
    const doc_id last = found.size() == block_size
                            ? docs[block_size - 1]
                            : join_.blocks.holder_of(rest.from - 1, join_.parent_level);
    for (rest.to = std::min(rest.to, last); !rest.empty();)
      read_children(rest, parents.to, least, scores != nullptr, found);
    range.from = std::min(last + 1, range.to);
    return found.finish(scores);
  }

  void read_children(doc_range& rest, doc_id parents_end, float least, bool scored,
                     parent_batch<doc_id>& found) {
    block_array<doc_id> children;
    block_array<float> scores{};
    const std::size_t count =
        scored ? children_.next_scored(rest, least, children.data(), scores.data())
               : children_.next(rest, children.data());
    doc_id parent = 0;
    for (std::size_t i = 0; i < count; ++i) {
      if (join_.blocks.level_at(children[i]) != join_.child_level)
        continue;
      if (children[i] >= parent)
        parent = join_.blocks.holder_of(children[i], join_.parent_level);
      if (parent < parents_end)
        found.add(parent, scores[i]);
    }
  }

  nested_join join_;
  matcher& children_;
  scoring mode_;
};

float boost_of_children(const nested_query& node, float boost) noexcept {
  return node.score_mode == scoring::none ? 0 : boost;
}

}  // namespace

std::optional<nested_join> nested_join::between(const segment& data, std::string_view parent_path,
                                                std::string_view path) {
  const nested_blocks blocks{data};
  const auto parents = blocks.level_of(parent_path);
  const auto children = blocks.level_of(path);
  if (!parents || !children)
    return std::nullopt;
  return nested_join{blocks, *parents, *children};
}

std::vector<ranked_hit> nested_join::matches_in(doc_id parent, matcher& source) const {
  std::vector<ranked_hit> found;
  probe_children(*this, {&parent, 1}, source, true,
                 [&found](doc_id child, float score, batch_place /*parent*/) {
                   found.push_back({child, score});
                 });
  return found;
}

matcher* plan_node(segment_planner& in, const nested_query& node, float boost) {
  const auto join = nested_join::between(in.segment().data(), node.parent_path, node.path);
  matcher* children = join ? in.plan(node.clauses[0], boost_of_children(node, boost)) : nullptr;
  if (children == nullptr)
    return nullptr;
  return in.pool().make<nested_matcher>(*join, *children, node.score_mode);
}

explanation explain_node(segment_planner& in, const nested_query& node, doc_id doc, float boost) {
  constexpr auto modes = std::to_array<std::string_view>({"None", "Avg", "Total", "Min", "Max"});
  const auto join = nested_join::between(in.segment().data(), node.parent_path, node.path);
  boost = boost_of_children(node, boost);
  matcher* children = join ? in.plan(node.clauses[0], boost) : nullptr;
  const auto found =
      children != nullptr ? join->matches_in(doc, *children) : std::vector<ranked_hit>{};
  if (found.empty())
    return explanation::mismatch("Not a match");

  child_scores scores;
  for (const ranked_hit& child : found)
    scores.add(child.score, node.score_mode);
  const auto shown = node.score_mode == scoring::min
                         ? std::ranges::min_element(found, {}, &ranked_hit::score)
                         : std::ranges::max_element(found, {}, &ranked_hit::score);
  return {scores.combined(node.score_mode),
          fmt::format("Score based on {} child docs in range from {} to {}, using score mode {}",
                      found.size(), join->reach_of({doc, doc + 1}).from, doc - 1,
                      modes[static_cast<std::size_t>(node.score_mode)]),
          {explain(in, node.clauses[0], shown->doc, boost)}};
}

}  // namespace troupe
