#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/index/doc_bitset.hpp"
#include "engine/index/format/kernels.hpp"
#include "engine/search/pacer.hpp"

namespace troupe {

/// At most `block_size` documents, ascending.
using doc_batch = std::span<const doc_id>;

/// A document's index in its batch.
using batch_place = std::uint8_t;

/// Matches are turned into bits at most this many documents at a time.
inline constexpr doc_id window_size = 16384;
using window_bits = std::array<std::uint64_t, window_size / 64>;

/// Takes the scored documents of a search for the best few.
class hit_sink {
public:
  virtual ~hit_sink() = default;

  /// The least score that a document numbered `from` or higher needs to be wanted.
  [[nodiscard]] virtual float threshold(doc_id from) const noexcept = 0;
  /// May be given documents below the threshold, and hidden ones. Batches come in any order.
  virtual void offer(doc_batch docs, const float* scores) = 0;
};

/// What the planner knows of a matcher without running it.
struct matcher_traits {
  /// How counting the matches compares with scoring them.
  enum class counting : std::uint8_t { far_cheaper, cheaper, as_costly };

  /// Nothing matches outside it.
  doc_range span;
  /// An estimate.
  std::uint64_t matches = 0;
  /// About how many nanoseconds it takes to find them all.
  std::uint64_t work = 0;
  counting count = counting::far_cheaper;
  /// The matches of the whole segment, if they are stored as bits.
  const std::uint64_t* bitmap = nullptr;

  /// Whether windows of bits beat lists of documents.
  [[nodiscard]] bool dense() const noexcept {
    return bitmap != nullptr || (count != counting::as_costly && matches * 32 >= span.size());
  }
};

/// A query on one segment. Every call handles a batch or a window, never one document, and names
/// the documents that it is about, so calls may jump about; going forward is only faster. Hidden
/// documents match like any others. Arrays for results are `block_array`s. Use from one thread.
///
/// A matcher must implement `next` and `select`. Unless it overrides the scoring methods, all of
/// its matches have one score.
class matcher {
public:
  matcher(const matcher&) = delete;
  matcher& operator=(const matcher&) = delete;
  virtual ~matcher() = default;

  [[nodiscard]] const matcher_traits& traits() const noexcept { return traits_; }
  /// No match scores higher.
  [[nodiscard]] float best_score() const noexcept { return best_score_; }

  /// Writes the matches of some first part of `range`, possibly none, and removes that part.
  virtual std::size_t next(doc_range& range, doc_id* docs) = 0;
  /// Writes the places of those of `docs` that match.
  virtual std::size_t select(doc_batch docs, batch_place* places) = 0;
  /// Sets the bits of the matches in `window`, whose ends are multiples of 64.
  virtual void fill(doc_range window, std::uint64_t* bits);
  /// Counts the matches that are not in `hidden`, which may be null. May stop at `enough`.
  virtual std::uint64_t count(doc_range range, const doc_bitset* hidden, std::uint64_t enough,
                              pacer& pace);

  /// As `select`, with the score of each match.
  virtual std::size_t score(doc_batch docs, batch_place* places, float* scores);
  /// As `next`, with scores. May leave out matches that score below `least`.
  virtual std::size_t next_scored(doc_range& range, float least, doc_id* docs, float* scores);
  /// No match in `range` scores higher.
  [[nodiscard]] virtual float best_score_in(doc_range range);
  /// The first stretch of `range` in which a match may score `least` or more. Empty if none may.
  [[nodiscard]] virtual doc_range promising(doc_range range, float least);
  /// Offers every match that `sink` may want, each once.
  virtual void rank(doc_range range, hit_sink& sink, pacer& pace);

protected:
  explicit matcher(const matcher_traits& traits, float best_score = 0) noexcept
      : traits_(traits), best_score_(best_score) {}

  std::uint64_t count_by_windows(doc_range range, const doc_bitset* hidden, std::uint64_t enough,
                                 pacer& pace);

private:
  matcher_traits traits_;
  float best_score_;
};

/// Widens the first part of `range` to a window.
[[nodiscard]] inline doc_range first_window(doc_range range) noexcept {
  const doc_id from = range.from / 64 * 64;
  return {from, std::min(from + window_size, (range.to + 63) / 64 * 64)};
}

/// The bits of `source` in `window`: its own if it has them, or else written to `scratch`.
[[nodiscard]] const std::uint64_t* bits_of(matcher& source, doc_range window, window_bits& scratch);

/// Moves the elements at `places` to the front.
template <class T>
void keep_places(T* elements, const batch_place* places, std::size_t count) noexcept {
  for (std::size_t i = 0; i < count; ++i)
    elements[i] = elements[places[i]];
}

/// Writes the places of the documents whose bit is `wanted`.
inline std::size_t select_by_bit(doc_batch docs, const std::uint64_t* bits, bool wanted,
                                 batch_place* places) noexcept {
  std::size_t count = 0;
  for (std::size_t i = 0; i < docs.size(); ++i) {
    places[count] = static_cast<batch_place>(i);
    count += test_bit(bits, docs[i]) == wanted ? 1 : 0;
  }
  return count;
}

/// Lists the first set bits of `range` and removes that part of it. Bit 0 stands for `origin`.
std::size_t next_in_bits(const std::uint64_t* bits, doc_id origin, doc_range& range, doc_id* docs);

/// Gives `next` to a matcher that is better at `fill`.
class window_reader {
public:
  std::size_t next(matcher& source, doc_range& range, doc_id* docs);

private:
  doc_range window_;
  const std::uint64_t* bits_ = nullptr;
  window_bits scratch_;
};

}  // namespace troupe
