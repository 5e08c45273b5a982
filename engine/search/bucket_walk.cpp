#include "engine/search/bucket_walk.hpp"

#include <functional>
#include <optional>
#include <queue>
#include <vector>

namespace troupe {
namespace {

/// Probing a query out of order costs about this many times as much as walking it.
constexpr std::uint64_t cost_of_probing = 4;

/// Neighbouring buckets. An empty run stands for the documents without a value.
struct bucket_run {
  std::int64_t best;
  std::size_t first;
  std::size_t end;

  auto operator<=>(const bucket_run&) const = default;  // NOLINT(modernize-use-nullptr)
};

void visit_without_values(const column& values, const bucket_guide& guide, std::int64_t rank,
                          pacer& pace) {
  block_array<doc_id> docs;
  for (doc_id doc = 0; doc < values.doc_count() && guide.is_wanted(rank); pace.step()) {
    std::size_t count = 0;
    for (; doc < values.doc_count() && count < block_size; ++doc) {
      docs[count] = doc;
      count += values[doc].empty() ? 1 : 0;
    }
    if (count > 0)
      guide.visit({docs.data(), count});
  }
}

void visit_list(const postings& list, std::optional<doc_bitset>& seen, const bucket_guide& guide,
                pacer& pace) {
  block_array<doc_id> docs;
  block_array<batch_place> places;
  for (std::size_t block = 0; block < list.block_count(); ++block, pace.step()) {
    list.read_docs(block, docs.data());
    std::size_t count = list.docs_in(block);
    if (seen) {
      count = select_by_bit({docs.data(), count}, seen->words().data(), false, places.data());
      keep_places(docs.data(), places.data(), count);
      for (std::size_t i = 0; i < count; ++i)
        seen->insert(docs[i]);
    }
    if (count > 0)
      guide.visit({docs.data(), count});
  }
}

}  // namespace

bool pays_to_walk_buckets(const field_reader& field, const matcher& query) noexcept {
  return field.layout().number_index && field.summary_of_values().value_count > zone_size &&
         query.traits().matches * cost_of_probing >= field.summary_of_values().value_count;
}

void walk_buckets(const field_reader& field, const bucket_guide& guide, pacer& pace) {
  const std::span<const number_bucket> buckets = field.buckets();
  std::priority_queue<bucket_run, std::vector<bucket_run>, std::greater<>> runs;
  const auto add = [&](std::size_t first, std::size_t end) {
    runs.push({guide.best_rank({buckets[first].min, buckets[end - 1].max}), first, end});
  };
  add(0, buckets.size());
  if (field.present())
    runs.push({guide.best_rank({}), 0, 0});
  std::optional<doc_bitset> seen;
  if (!field.summary_of_values().bounds.one_each)
    seen.emplace(field.summary_of_values().doc_count);

  while (!runs.empty() && guide.is_wanted(runs.top().best)) {
    const bucket_run run = runs.top();
    runs.pop();
    if (run.first == run.end) {
      visit_without_values(field.values(), guide, run.best, pace);
    } else if (run.end - run.first == 1) {
      visit_list(field.list(buckets[run.first]), seen, guide, pace);
    } else {
      add(run.first, (run.first + run.end) / 2);
      add((run.first + run.end) / 2, run.end);
    }
  }
}

}  // namespace troupe
