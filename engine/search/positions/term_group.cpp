#include "engine/search/positions/term_group.hpp"

#include <algorithm>
#include <utility>

#include "engine/search/planner.hpp"
#include "engine/search/positions/work_limit.hpp"
#include "engine/search/term_matcher.hpp"

namespace troupe {

term_group::term_group(std::span<const postings> lists) : terms_(lists.begin(), lists.end()) {
  for (const postings& list : lists)
    doc_count_ += list.doc_count();
}

std::size_t term_group::probe(std::uint32_t index, const candidate_batch& found,
                              batch_place* places) {
  postings_cursor& cursor = terms_[index].cursor;
  block_array<std::uint32_t> ranks;
  const std::size_t count = cursor.probe(found.batch(), places, ranks.data());
  if (postings_.size() < posting_count_ + count)
    postings_.resize(2 * (posting_count_ + count));
  const bool has_ranks = cursor.list().bitmap() == nullptr;
  for (std::size_t i = 0; i < count; ++i) {
    posting& added = postings_[posting_count_];
    added.term = index;
    added.rank = has_ranks ? ranks[i] : 0;
    added.next = std::exchange(first_[found.origins[places[i]]], posting_count_++);
  }
  return count;
}

std::size_t term_group::find(const candidate_batch& found, batch_place* places) {
  first_.fill(none);
  posting_count_ = 0;
  if (found.size == 0)
    return 0;
  if (terms_.size() == 1)
    return probe(0, found, places);

  const doc_range reach{found.docs[0], found.docs[found.size - 1] + 1};
  for (std::uint32_t index = 0; index < terms_.size(); ++index) {
    term& each = terms_[index];
    if (each.gap.covers(reach))
      continue;
    probe(index, found, places);
    if (each.cursor.list().bitmap() == nullptr) {
      doc_range rest{reach.to, no_doc};
      const doc_batch later = each.cursor.docs(each.cursor.next(rest));
      each.gap = {reach.to, later.empty() ? no_doc : later.front()};
    }
  }
  std::size_t count = 0;
  for (std::size_t i = 0; i < found.size; ++i) {
    places[count] = static_cast<batch_place>(i);
    count += first_[found.origins[i]] != none ? 1 : 0;
  }
  return count;
}

void term_group::open(const candidate_batch& found) noexcept {
  for (std::size_t i = 0; i < found.size; ++i) {
    for (std::uint32_t at = first_[found.origins[i]]; at != none; at = postings_[at].next) {
      posting& each = postings_[at];
      const postings& list = terms_[each.term].cursor.list();
      each.positions =
          list.positions(list.bitmap() != nullptr ? list.rank_in_bitmap(found.docs[i]) : each.rank);
      const packed_numbers block = each.positions.block;
      __builtin_prefetch(block.data + std::size_t{each.positions.first} * block.bits / 8);
    }
  }
}

void term_group::read(batch_place origin, std::vector<std::uint32_t>& out,
                      work_limit& limit) const {
  out.clear();
  std::size_t lists = 0;
  for_each_list(origin, [&](const position_list& list) {
    limit.hold(list.size * sizeof(std::uint32_t));
    for (std::size_t i = 0; i < list.size; ++i)
      out.push_back(list[i]);
    ++lists;
  });
  if (lists > 1)
    std::sort(out.begin(), out.end());
}

matcher* plan_any_list(std::span<const postings> lists, matcher_pool& pool) {
  std::vector<matcher*> clauses;
  clauses.reserve(lists.size());
  for (const postings& list : lists)
    clauses.push_back(pool.make<list_matcher>(list, 0));
  if (clauses.size() <= 1)
    return clauses.empty() ? nullptr : clauses[0];
  return pool.make<union_matcher>(std::move(clauses));
}

}  // namespace troupe
