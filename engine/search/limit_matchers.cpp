#include "engine/search/limit_matchers.hpp"

#include <algorithm>

namespace troupe {
namespace {

constexpr std::uint64_t nanoseconds_per_score = 4;

/// Keeps the `keys`, which are documents or places, whose scores reach `floor`.
template <class Key>
std::size_t keep_from(float floor, std::size_t count, Key* keys, float* scores) noexcept {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < count; ++i) {
    keys[kept] = keys[i];
    scores[kept] = scores[i];
    kept += scores[i] >= floor ? 1 : 0;
  }
  return kept;
}

class floor_sink final : public hit_sink {
public:
  floor_sink(hit_sink& outer, float floor) noexcept : outer_(outer), floor_(floor) {}

  [[nodiscard]] float threshold(doc_id from) const noexcept override {
    return std::max(floor_, outer_.threshold(from));
  }

  void offer(doc_batch docs, const float* scores) override {
    block_array<doc_id> kept;
    block_array<float> kept_scores;
    std::copy(docs.begin(), docs.end(), kept.begin());
    std::copy_n(scores, docs.size(), kept_scores.begin());
    const std::size_t count = keep_from(floor_, docs.size(), kept.data(), kept_scores.data());
    if (count > 0)
      outer_.offer({kept.data(), count}, kept_scores.data());
  }

private:
  hit_sink& outer_;
  float floor_;
};

class watching_sink final : public hit_sink {
public:
  watching_sink(hit_sink& outer, std::uint64_t& seen) noexcept : outer_(outer), seen_(seen) {}

  [[nodiscard]] float threshold(doc_id from) const noexcept override {
    return outer_.threshold(from);
  }

  void offer(doc_batch docs, const float* scores) override {
    seen_ += docs.size();
    outer_.offer(docs, scores);
  }

private:
  hit_sink& outer_;
  std::uint64_t& seen_;
};

matcher_traits clipped_traits(matcher_traits traits, doc_id end) noexcept {
  traits.span = traits.span.within({0, end});
  traits.matches = std::min<std::uint64_t>(traits.matches, traits.span.size());
  traits.bitmap = nullptr;
  return traits;
}

}  // namespace

floor_matcher::floor_matcher(matcher& source, float floor) noexcept
    : checking_matcher(source.traits(), nanoseconds_per_score, source.best_score()),
      source_(source),
      floor_(floor) {}

std::size_t floor_matcher::score(doc_batch docs, batch_place* places, float* scores) {
  return keep_from(floor_, source_.score(docs, places, scores), places, scores);
}

std::size_t floor_matcher::next_scored(doc_range& range, float least, doc_id* docs, float* scores) {
  return keep_from(floor_, source_.next_scored(range, std::max(least, floor_), docs, scores), docs,
                   scores);
}

float floor_matcher::best_score_in(doc_range range) {
  return source_.best_score_in(range);
}

doc_range floor_matcher::promising(doc_range range, float least) {
  return source_.promising(range, std::max(least, floor_));
}

void floor_matcher::rank(doc_range range, hit_sink& sink, pacer& pace) {
  floor_sink above{sink, floor_};
  source_.rank(range, above, pace);
}

clipped_matcher::clipped_matcher(matcher& source, doc_id end) noexcept
    : matcher(clipped_traits(source.traits(), end), source.best_score()), source_(source) {}

doc_batch clipped_matcher::clip(doc_batch docs) const noexcept {
  return {docs.begin(), std::lower_bound(docs.begin(), docs.end(), traits().span.to)};
}

template <class Next>
std::size_t clipped_matcher::next_within_span(doc_range& range, Next take) {
  doc_range rest = range.within(traits().span);
  const std::size_t count = rest.empty() ? 0 : take(rest);
  range.from = rest.empty() ? range.to : rest.from;
  return count;
}

std::size_t clipped_matcher::next(doc_range& range, doc_id* docs) {
  return next_within_span(range, [&](doc_range& rest) { return source_.next(rest, docs); });
}

std::size_t clipped_matcher::next_scored(doc_range& range, float least, doc_id* docs,
                                         float* scores) {
  return next_within_span(
      range, [&](doc_range& rest) { return source_.next_scored(rest, least, docs, scores); });
}

std::size_t clipped_matcher::select(doc_batch docs, batch_place* places) {
  docs = clip(docs);
  return docs.empty() ? 0 : source_.select(docs, places);
}

std::size_t clipped_matcher::score(doc_batch docs, batch_place* places, float* scores) {
  docs = clip(docs);
  return docs.empty() ? 0 : source_.score(docs, places, scores);
}

std::uint64_t clipped_matcher::count(doc_range range, const doc_bitset* hidden,
                                     std::uint64_t enough, pacer& pace) {
  range = range.within(traits().span);
  return range.empty() ? 0 : source_.count(range, hidden, enough, pace);
}

void clipped_matcher::rank(doc_range range, hit_sink& sink, pacer& pace) {
  source_.rank(range.within(traits().span), sink, pace);
}

std::size_t watched_matcher::next(doc_range& range, doc_id* docs) {
  const std::size_t count = clipped_matcher::next(range, docs);
  seen_ += count;
  return count;
}

std::size_t watched_matcher::next_scored(doc_range& range, float least, doc_id* docs,
                                         float* scores) {
  const std::size_t count = clipped_matcher::next_scored(range, least, docs, scores);
  seen_ += count;
  return count;
}

void watched_matcher::rank(doc_range range, hit_sink& sink, pacer& pace) {
  watching_sink watching{sink, seen_};
  clipped_matcher::rank(range, watching, pace);
}

}  // namespace troupe
