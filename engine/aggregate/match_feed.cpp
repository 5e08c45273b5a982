#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "engine/aggregate/collector.hpp"
#include "engine/index/format/kernels.hpp"
#include "engine/search/matcher.hpp"
#include "engine/search/searcher.hpp"

namespace troupe::aggregate {
namespace {

/// Fewer neighbouring matches than fill this many words are listed like any others.
constexpr std::size_t least_run_words = 4;
/// Runs are cut at its multiples, so that a search can be stopped between them.
constexpr doc_id longest_run = doc_id{1} << 18;

/// Turns matches into full batches of rows and long runs, in the order of the view.
class match_feed {
public:
  match_feed(std::span<collector* const> targets, bool scored, pacer& pace) noexcept
      : targets_(targets), scored_(scored), pace_(pace) {}

  void add_segment(std::size_t index, matcher& source, const doc_bitset* hidden) {
    enter(index);
    if (!scored_ && source.traits().dense())
      add_windows(source, hidden);
    else
      add_lists(source, hidden);
  }

  void add_batch(const match_batch& batch) {
    enter(batch.segment);
    make_room();
    std::copy(batch.docs.begin(), batch.docs.end(), docs_.data() + listed_);
    if (scored_)
      std::copy_n(batch.scores, batch.docs.size(), scores_.data() + listed_);
    listed_ += batch.docs.size();
  }

  void finish() {
    hand_over_rows();
    hand_over_run();
    leave();
  }

  void leave() {
    if (std::exchange(open_, std::nullopt))
      for (collector* target : targets_)
        target->end_segment();
  }

private:
  void enter(std::size_t index) {
    if (open_ == index)
      return;
    finish();
    for (collector* target : targets_)
      target->begin_segment(index);
    open_ = index;
  }

  void add_lists(matcher& source, const doc_bitset* hidden) {
    block_array<batch_place> places;
    for (doc_range range = source.traits().span; !range.empty(); pace_.step()) {
      make_room();
      doc_id* docs = docs_.data() + listed_;
      float* scores = scores_.data() + listed_;
      std::size_t count =
          scored_ ? source.next_scored(range, 0, docs, scores) : source.next(range, docs);
      if (hidden != nullptr) {
        count = select_by_bit({docs, count}, hidden->words().data(), false, places.data());
        keep_places(docs, places.data(), count);
        keep_places(scores, places.data(), scored_ ? count : 0);
      }
      listed_ += count;
    }
  }

  void add_windows(matcher& source, const doc_bitset* hidden) {
    window_bits bits;
    for (doc_range range = source.traits().span; !range.empty(); pace_.step()) {
      const doc_range window = first_window(range);
      const std::span words{bits.data(), window.size() / 64};
      std::fill(words.begin(), words.end(), 0);
      source.fill(window, words.data());
      words.front() &= ~low_bits(range.from - window.from);
      words.back() &= low_bits(range.to - (window.to - 64));
      if (hidden != nullptr)
        kernels::subtract(words, hidden->words().data() + window.from / 64);
      add_words(words, window.from);
      range.from = window.to;
    }
  }

  /// Bit 0 stands for `first`.
  void add_words(std::span<const std::uint64_t> words, doc_id first) {
    const auto is_full = [](std::uint64_t word) { return word == ~std::uint64_t{0}; };
    const auto doc_at = [&](auto word) {
      return first + static_cast<doc_id>(word - words.begin()) * 64;
    };
    for (auto at = words.begin(); at != words.end();) {
      if (run_.empty() || run_.to != doc_at(at) || !is_full(*at)) {
        const auto run = std::search_n(at, words.end(), least_run_words, ~std::uint64_t{0});
        hand_over_run();
        list_words({at, run}, doc_at(at));
        at = run;
        if (at == words.end())
          break;
        hand_over_rows();
        run_.from = doc_at(at);
      }
      at = std::find_if_not(at, words.end(), is_full);
      run_.to = doc_at(at);
      if (const doc_id cut = run_.to / longest_run * longest_run; cut > run_.from) {
        const doc_id end = std::exchange(run_.to, cut);
        hand_over_run();
        run_ = {cut, end};
      }
    }
  }

  void list_words(std::span<const std::uint64_t> words, doc_id first) {
    while (!words.empty()) {
      make_room();
      const kernels::listed_bits found = kernels::list_bits(words, first, docs_.data() + listed_);
      listed_ += found.docs;
      first += static_cast<doc_id>(found.words * 64);
      words = words.subspan(found.words);
    }
  }

  /// For one more block of documents.
  void make_room() {
    if (listed_ + block_size > max_rows)
      hand_over_rows();
  }

  void hand_over_rows() {
    const std::size_t count = std::exchange(listed_, 0);
    if (count == 0)
      return;
    const doc_rows rows{.docs = {docs_.data(), count},
                        .scores = scored_ ? scores_.data() : nullptr,
                        .is_consecutive = docs_[count - 1] - docs_[0] == count - 1};
    for (collector* target : targets_)
      target->collect(rows);
  }

  void hand_over_run() {
    const doc_range run = std::exchange(run_, {});
    if (!run.empty())
      for (collector* target : targets_)
        target->collect_run(run, 0);
  }

  std::span<collector* const> targets_;
  bool scored_;
  pacer& pace_;
  std::optional<std::size_t> open_;
  // At most one of the run and the list holds documents.
  doc_range run_;
  std::size_t listed_ = 0;
  // A matcher may scribble a little past its block.
  std::array<doc_id, max_rows + block_size> docs_;
  std::array<float, max_rows + block_size> scores_;
};

}  // namespace

void collect_matches(const searcher& source, std::span<collector* const> targets, bool scored,
                     shard_scope& shard) {
  if (targets.empty())
    return;
  match_feed feed{targets, scored, *shard.pace};
  try {
    if (shard.is_limited && &source == &shard.matches) {
      const auto add = [&](const match_batch& batch) {
        shard.pace->step();
        feed.add_batch(batch);
      };
      const auto should_stop = [&] {
        shard.pace->step();
        return false;
      };
      if (!source.for_each_match({.scored = scored}, add, should_stop))
        throw search_stopped{};
    } else {
      const std::span<const live_segment> segments = shard.documents.segments();
      for (std::size_t index = 0; index < segments.size(); ++index)
        if (matcher* matches = source.matcher_for(index))
          feed.add_segment(index, *matches, segments[index].hidden());
    }
    feed.finish();
  } catch (const search_stopped&) {
    feed.leave();
    throw;
  }
}

}  // namespace troupe::aggregate
