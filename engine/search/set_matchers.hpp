#pragma once

#include <cstdint>
#include <vector>

#include "engine/search/matcher.hpp"

// Matchers that combine others and score nothing. They borrow their clauses.
namespace troupe {

/// Every document of a segment.
class all_matcher final : public matcher {
public:
  all_matcher(doc_id doc_count, float score) : matcher({{0, doc_count}, doc_count}, score) {}

  std::size_t next(doc_range& range, doc_id* docs) override;
  std::size_t select(doc_batch docs, batch_place* places) override;
  void fill(doc_range window, std::uint64_t* bits) override;
  std::uint64_t count(doc_range range, const doc_bitset* hidden, std::uint64_t enough,
                      pacer& pace) override;
};

/// The matches of another matcher, all with one score, or with the scores that a subclass gives.
class forwarding_matcher : public matcher {
public:
  forwarding_matcher(matcher& matches, float score)
      : forwarding_matcher(matches, matches.traits(), score) {}

  std::size_t next(doc_range& range, doc_id* docs) final { return matches_.next(range, docs); }
  std::size_t select(doc_batch docs, batch_place* places) final {
    return matches_.select(docs, places);
  }
  void fill(doc_range window, std::uint64_t* bits) final { matches_.fill(window, bits); }
  std::uint64_t count(doc_range range, const doc_bitset* hidden, std::uint64_t enough,
                      pacer& pace) final {
    return matches_.count(range, hidden, enough, pace);
  }

protected:
  forwarding_matcher(matcher& matches, const matcher_traits& traits, float best_score)
      : matcher(traits, best_score), matches_(matches) {}

private:
  matcher& matches_;
};

/// The documents that match any clause.
class union_matcher final : public matcher {
public:
  explicit union_matcher(std::vector<matcher*> clauses);

  std::size_t next(doc_range& range, doc_id* docs) override;
  std::size_t select(doc_batch docs, batch_place* places) override;
  void fill(doc_range window, std::uint64_t* bits) override;
  std::uint64_t count(doc_range range, const doc_bitset* hidden, std::uint64_t enough,
                      pacer& pace) override;

private:
  [[nodiscard]] bool probing_pays(std::size_t head) const noexcept;

  /// The commonest first.
  std::vector<matcher*> clauses_;
  window_reader windows_;
};

/// The documents that match every required clause and no excluded one.
class intersection_matcher final : public matcher {
public:
  /// There must be a required clause.
  intersection_matcher(std::vector<matcher*> required, std::vector<matcher*> excluded);

  std::size_t next(doc_range& range, doc_id* docs) override;
  std::size_t select(doc_batch docs, batch_place* places) override;
  void fill(doc_range window, std::uint64_t* bits) override;
  std::uint64_t count(doc_range range, const doc_bitset* hidden, std::uint64_t enough,
                      pacer& pace) override;

private:
  /// The rarest first.
  std::vector<matcher*> required_;
  std::vector<matcher*> excluded_;
  bool by_windows_;
  window_reader windows_;
};

/// The documents that match at least `needed` clauses.
class quorum_matcher final : public matcher {
public:
  quorum_matcher(std::vector<matcher*> clauses, std::size_t needed);

  std::size_t next(doc_range& range, doc_id* docs) override;
  std::size_t select(doc_batch docs, batch_place* places) override;
  void fill(doc_range window, std::uint64_t* bits) override;

private:
  std::vector<matcher*> clauses_;
  std::size_t needed_;
  /// Every match is in one of these: all but the `needed - 1` commonest clauses.
  union_matcher leads_;
  std::vector<window_bits> digits_;
  window_reader windows_;
};

/// Documents that are being narrowed down, each with the place that it began in.
struct candidate_batch {
  /// Leaves `docs` and `size` to the caller.
  candidate_batch() noexcept;
  explicit candidate_batch(doc_batch first) noexcept;

  [[nodiscard]] doc_batch batch() const noexcept { return {docs.data(), size}; }
  void keep(const batch_place* places, std::size_t count) noexcept;
  void keep_matches(matcher& required);
  void drop_matches(matcher& excluded);

  block_array<doc_id> docs;
  block_array<batch_place> origins;
  std::size_t size = 0;
};

[[nodiscard]] inline bool rarer(const matcher* left, const matcher* right) noexcept {
  return left->traits().matches < right->traits().matches;
}

}  // namespace troupe
