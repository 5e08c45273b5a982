#include "engine/search/search_plan.hpp"

#include <algorithm>
#include <utility>

#include "engine/search/blending.hpp"
#include "engine/search/expansion.hpp"
#include "engine/search/limit_matchers.hpp"
#include "engine/search/positions/interval_expansion.hpp"
#include "engine/search/rewrite.hpp"

namespace troupe {
namespace {

template <class... Nodes>
bool holds_any(const query& wanted) {
  bool found = (std::holds_alternative<Nodes>(wanted.node) || ...);
  for_each_clause(wanted, [&found](const query& clause, clause_role /*role*/) {
    found = found || holds_any<Nodes...>(clause);
  });
  return found;
}

bool walks_dictionaries(const query& wanted) {
  return holds_any<pattern_query, fuzzy_query, phrase_prefix_query, phrase_graph_query,
                   more_like_this_query, intervals_query, range_relation_query>(wanted);
}

std::uint64_t walking_cost(const query& wanted, const view& documents) {
  if (!walks_dictionaries(wanted))
    return 0;
  return expansion_cost(wanted, documents) + interval_expansion_cost(wanted, documents);
}

/// The visible match of `source` that has `earlier` before it. There must be one.
doc_id nth_match(matcher& source, const doc_bitset* hidden, std::uint64_t earlier, pacer& pace) {
  block_array<doc_id> docs;
  for (doc_range range = source.traits().span; !range.empty(); pace.step())
    for (const doc_id doc : doc_batch{docs.data(), source.next(range, docs.data())})
      if ((hidden == nullptr || !hidden->contains(doc)) && earlier-- == 0)
        return doc;
  return source.traits().span.to;
}

}  // namespace

searcher::plan::plan(const view& documents, query wanted, search_limits limits)
    : documents_(documents),
      wanted_(std::move(wanted)),
      limits_(std::move(limits)),
      terms_(documents) {}

void searcher::plan::adopt(std::shared_ptr<const statistics> global) {
  of_query_.clear();
  of_filtered_.clear();
  cut_.reset();
  pool_ = {};
  terms_.adopt(*global);
  global_ = std::move(global);
}

std::uint64_t searcher::plan::preparation_cost() const {
  if ((limits_.post_filter ? of_filtered_ : of_query_).size() == documents_.segments().size())
    return 0;
  return walking_cost(wanted_, documents_) +
         (limits_.post_filter ? walking_cost(*limits_.post_filter, documents_) : 0);
}

void searcher::plan::prepare(query& wanted) {
  if (walks_dictionaries(wanted)) {
    // On a copy: if this fails, the next call must fail in the same way.
    query chosen = expand(wanted, documents_, terms_.pace());
    expand_intervals(chosen, documents_, terms_.pace());
    wanted = std::move(chosen);
  }
  blend(wanted, terms_);
  wanted = rewrite(std::move(wanted));
}

const query& searcher::plan::expanded() {
  if (!is_expanded_) {
    prepare(wanted_);
    is_expanded_ = true;
  }
  return wanted_;
}

searcher::plan::matchers searcher::plan::planned(const query& wanted, std::vector<matcher*>& made) {
  made.reserve(documents_.segments().size());
  while (made.size() < documents_.segments().size())
    made.push_back(segment_planner{documents_, made.size(), terms_, pool_}.plan(wanted));
  return made;
}

searcher::plan::matchers searcher::plan::of_query() {
  return planned(expanded(), of_query_);
}

searcher::plan::matchers searcher::plan::of_filtered() {
  if (!limits_.post_filter)
    return of_query();
  // As a filter beside the query it changes no score, and the rarer of the two can lead.
  if (!filtered_) {
    prepare(*limits_.post_filter);
    filtered_ = rewrite({bool_query{{expanded()}, {*limits_.post_filter}, {}, {}}});
  }
  return planned(*filtered_, of_filtered_);
}

matcher* searcher::plan::above_floor(matcher* source, matcher_pool& pool) const {
  const float floor = limits_.min_score.value_or(0);
  if (source == nullptr || floor <= 0)
    return source;
  return source->best_score() < floor ? nullptr : pool.make<floor_matcher>(*source, floor);
}

doc_id searcher::plan::find_cut(pacer& pace) {
  matcher_pool pool;
  const matchers all = of_filtered();
  std::uint64_t room = std::min<std::uint64_t>(limits_.terminate_after, documents_.doc_count());
  for (std::size_t index = 0; index < all.size(); ++index) {
    matcher* source = above_floor(all[index], pool);
    if (source == nullptr)
      continue;
    const doc_bitset* hidden = documents_.segments()[index].hidden();
    const std::uint64_t count = source->count(source->traits().span, hidden, room + 1, pace);
    if (count > room)
      return documents_.base(index) + nth_match(*source, hidden, room, pace);
    room -= count;
  }
  return documents_.doc_count();
}

searcher::plan::matchers searcher::plan::limited(matchers all, std::vector<matcher*>& storage,
                                                 matcher_pool& pool, pacer& pace) {
  if (!limits_.min_score && limits_.terminate_after == 0)
    return all;
  if (limits_.terminate_after > 0 && !cut_)
    cut_ = find_cut(pace);
  const doc_id cut = cut_.value_or(no_doc);
  storage.assign(all.size(), nullptr);
  for (std::size_t index = 0; index < all.size() && documents_.base(index) < cut; ++index) {
    matcher* source = above_floor(all[index], pool);
    const doc_id end = cut - documents_.base(index);
    if (source != nullptr && source->traits().span.from < end)
      storage[index] =
          source->traits().span.to <= end ? source : pool.make<clipped_matcher>(*source, end);
  }
  return storage;
}

}  // namespace troupe
