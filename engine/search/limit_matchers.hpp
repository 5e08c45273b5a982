#pragma once

#include <cstdint>

#include "engine/search/checking_matcher.hpp"
#include "engine/search/matcher.hpp"

// Matchers that pass on some of another's matches, with their scores. They borrow it.
namespace troupe {

/// The matches that score at least `floor`.
class floor_matcher final : public checking_matcher {
public:
  floor_matcher(matcher& source, float floor) noexcept;

  std::size_t score(doc_batch docs, batch_place* places, float* scores) override;
  std::size_t next_scored(doc_range& range, float least, doc_id* docs, float* scores) override;
  [[nodiscard]] float best_score_in(doc_range range) override;
  [[nodiscard]] doc_range promising(doc_range range, float least) override;
  void rank(doc_range range, hit_sink& sink, pacer& pace) override;

private:
  matcher& source_;
  float floor_;
};

/// The matches before document `end`.
class clipped_matcher : public matcher {
public:
  clipped_matcher(matcher& source, doc_id end) noexcept;

  std::size_t next(doc_range& range, doc_id* docs) override;
  std::size_t select(doc_batch docs, batch_place* places) override;
  std::uint64_t count(doc_range range, const doc_bitset* hidden, std::uint64_t enough,
                      pacer& pace) override;
  std::size_t score(doc_batch docs, batch_place* places, float* scores) override;
  std::size_t next_scored(doc_range& range, float least, doc_id* docs, float* scores) override;
  void rank(doc_range range, hit_sink& sink, pacer& pace) override;

private:
  [[nodiscard]] doc_batch clip(doc_batch docs) const noexcept;
  template <class Next>
  std::size_t next_within_span(doc_range& range, Next take);

  matcher& source_;
};

/// All matches. Adds to `seen` those that it lists or ranks, but not those that it only counts.
class watched_matcher final : public clipped_matcher {
public:
  watched_matcher(matcher& source, std::uint64_t& seen) noexcept
      : clipped_matcher(source, no_doc), seen_(seen) {}

  std::size_t next(doc_range& range, doc_id* docs) override;
  std::size_t next_scored(doc_range& range, float least, doc_id* docs, float* scores) override;
  void rank(doc_range range, hit_sink& sink, pacer& pace) override;

private:
  std::uint64_t& seen_;
};

}  // namespace troupe
