#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/search/postings_cursor.hpp"
#include "engine/search/set_matchers.hpp"

namespace troupe {

class matcher_pool;
class work_limit;

/// Reads the positions of some terms that stand for each other, a batch of documents at a time:
/// `find`, then `open` for those that are still wanted, then read those by their origins.
class term_group {
public:
  explicit term_group(std::span<const postings> lists);

  /// The sum of the terms'.
  [[nodiscard]] std::uint64_t doc_count() const noexcept { return doc_count_; }

  /// Writes the places of the candidates that have any of the terms.
  std::size_t find(const candidate_batch& found, batch_place* places);
  /// Begins to fetch the positions of these candidates.
  void open(const candidate_batch& found) noexcept;

  /// Visits the positions of each term that the candidate has.
  template <class Visit>
  void for_each_list(batch_place origin, Visit visit) const {
    for (std::uint32_t at = first_[origin]; at != none; at = postings_[at].next)
      visit(postings_[at].positions);
  }

  /// Replaces `out` with all of the candidate's positions, ascending.
  void read(batch_place origin, std::vector<std::uint32_t>& out, work_limit& limit) const;

private:
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  struct term {
    explicit term(const postings& list) noexcept : cursor(list) {}

    postings_cursor cursor;
    /// Known to hold no posting. Most terms of a prefix are rare, and pass over batches by this.
    doc_range gap;
  };

  /// One of a candidate's, which are linked.
  struct posting {
    std::uint32_t term;
    /// Unused if the list has a bitmap.
    std::uint32_t rank;
    std::uint32_t next;
    position_list positions;
  };

  std::size_t probe(std::uint32_t index, const candidate_batch& found, batch_place* places);

  std::vector<term> terms_;
  std::uint64_t doc_count_ = 0;
  std::array<std::uint32_t, block_size> first_;
  std::vector<posting> postings_;
  std::uint32_t posting_count_ = 0;
};

/// Finds the documents that are in any of the lists. Null if there are none.
[[nodiscard]] matcher* plan_any_list(std::span<const postings> lists, matcher_pool& pool);

}  // namespace troupe
