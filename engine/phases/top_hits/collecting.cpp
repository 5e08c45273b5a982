#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "engine/base/message.hpp"
#include "engine/index/view.hpp"
#include "engine/phases/hit_selection.hpp"
#include "engine/phases/hits_request.hpp"
#include "engine/phases/page_writer.hpp"
#include "engine/phases/sort_column.hpp"
#include "engine/phases/top_hits/parts.hpp"
#include "engine/search/pacer.hpp"
#include "engine/search/sort_reader.hpp"

namespace troupe::aggregate {
namespace {

constexpr float unscored = std::numeric_limits<float>::quiet_NaN();

page_source source_at(page_source source, std::string_view nested_path) {
  if (nested_path.empty())
    return source;
  source.nested_path = nested_path;
  source.extras = nullptr;
  source.rescore = nullptr;
  source.explain_rescoring = nullptr;
  return source;
}

void write_kind(top_hit_value kind, partial_writer& out) {
  out.integer(static_cast<std::int64_t>(kind));
}

void write_comparable(schema::SortValues::Reader values, unsigned rank, partial_writer& out) {
  if (values.isReals()) {
    write_kind(top_hit_value::real, out);
    out.real(values.getReals()[rank]);
  } else if (values.isIntegers()) {
    write_kind(top_hit_value::integer, out);
    out.integer(values.getIntegers()[rank]);
  } else if (values.isUnsignedKeys()) {
    write_kind(top_hit_value::unsigned_key, out);
    out.integer(values.getUnsignedKeys()[rank]);
  } else if (const auto terms = values.getTerms(); terms.getMissing()[rank]) {
    write_kind(top_hit_value::missing, out);
  } else {
    const std::uint32_t start = rank == 0 ? 0 : terms.getEnds()[rank - 1];
    write_kind(top_hit_value::term, out);
    out.bytes(as_view(terms.getBytes()).substr(start, terms.getEnds()[rank] - start));
  }
}

/// Within a segment, each owner has a heap of ranks, and most documents lose to its worst by one
/// comparison. Only what is left when the segment ends is turned into values.
class top_hits_collector final : public collector {
public:
  top_hits_collector(const hits_request& wanted, std::string_view nested_path, shard_scope& shard)
      : wanted_(wanted),
        shard_(shard),
        source_(source_at(shard.pages, nested_path)),
        columns_(sort_column::for_keys(wanted.sort, {.fields = shard.fields,
                                                     .documents = shard.documents,
                                                     .queries = shard.context,
                                                     .nested_path = nested_path})),
        pages_(wanted, columns_, source_),
        rescores_(source_.rescore && columns_.empty()),
        window_(std::max(wanted.window(), rescores_ ? source_.rescore_window : 0)),
        tallies_(shard.memory),
        owners_(shard.memory, owner_hits{counted_vector<candidate>{shard.memory},
                                         counted_vector<kept_hit>{shard.memory}}),
        entered_(shard.memory),
        ranks_(shard.memory),
        first_ranks_(max_rows) {
    for (const sort_column& column : columns_)
      keys_.push_back(column.key());
    if (keys_.empty())
      keys_.emplace_back();
    source_.should_stop = [this] {
      shard_.pace->step();
      return false;
    };
  }

  void begin_segment(std::size_t index) override {
    base_ = shard_.documents.base(index);
    readers_.clear();
    for (const sort_key& key : keys_)
      readers_.emplace_back(key, shard_.documents.segments()[index].data(), base_);
    ranks_.assign(keys_.size(), 0);
  }

  void collect(const doc_rows& rows) override {
    tally* tallies = tallies_.up_to(rows.owner_end);
    readers_[0].read(rows.docs, rows.scores, first_ranks_.data());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      tally& own = tallies[rows.owner(row)];
      ++own.total;
      if (rows.scores != nullptr)
        own.max_score = std::max(own.max_score, rows.scores[row]);
      if (first_ranks_[row] <= own.bar)
        own.bar = challenge(rows, row, own.bar);
    }
  }

  void end_segment() override {
    for (const bucket_id owner : entered_) {
      shard_.pace->step();
      keep_best(owners_[owner]);
      tallies_[owner].bar = tally{}.bar;
    }
    entered_.clear();
  }

  void write(bucket_id owner, partial_writer& out) override {
    shard_.pace->step();
    const ranked_hits ranked = rank(owner);
    std::vector<std::uint32_t> places(ranked.hits.size());
    std::iota(places.begin(), places.end(), 0);
    const written_page page = pages_.write(ranked, places);
    const auto values = comparable_values(ranked);
    out.integer(tallies_.of(owner).total);
    out.real(ranked.max_score);
    out.integer(std::ssize(places));
    std::uint32_t start = 0;
    for (const std::uint32_t place : places) {
      out.integer(ranked.hits[place].doc);
      out.bytes(std::string_view{page.json}.substr(start, page.ends[place] - start));
      start = page.ends[place];
      for (const auto of_key : values->getSortValues())
        write_comparable(of_key, place, out);
    }
  }

private:
  struct tally {
    /// A document whose first rank is greater cannot enter the heap.
    sort_rank bar = std::numeric_limits<sort_rank>::max();
    std::uint32_t total = 0;
    float max_score = std::numeric_limits<float>::lowest();
  };

  struct candidate {
    ranked_hit hit;
    /// Where its ranks begin in `ranks_`.
    std::size_t ranks;
  };

  struct kept_hit {
    [[nodiscard]] std::size_t value_bytes() const noexcept {
      std::size_t bytes = values.size() * sizeof(sort_value);
      for (const sort_value& value : values)
        if (const auto* term = std::get_if<std::string>(&value))
          bytes += term->size();
      return bytes;
    }

    ranked_hit hit;
    std::vector<sort_value> values;
  };

  struct owner_hits {
    /// Of this segment, with the worst on top.
    counted_vector<candidate> heap;
    /// Of earlier segments, best first.
    counted_vector<kept_hit> best;
  };

  /// Lets the row's document into its owner's heap if it is good enough, and returns the new bar.
  sort_rank challenge(const doc_rows& rows, std::size_t row, sort_rank bar) {
    const float* score = rows.scores != nullptr ? rows.scores + row : nullptr;
    ranks_[0] = first_ranks_[row];
    for (std::size_t key = 1; key < keys_.size(); ++key)
      readers_[key].read(rows.docs.subspan(row, 1), score, &ranks_[key]);
    candidate fresh{{base_ + rows.docs[row], score != nullptr ? *score : unscored}, 0};
    const auto is_better = [this](const candidate& left, const candidate& right) {
      for (std::size_t key = 0; key < keys_.size(); ++key)
        if (ranks_[left.ranks + key] != ranks_[right.ranks + key])
          return ranks_[left.ranks + key] < ranks_[right.ranks + key];
      return left.hit.doc < right.hit.doc;
    };
    counted_vector<candidate>& heap = owners_[rows.owner(row)].heap;
    if (heap.empty())
      entered_.push_back(rows.owner(row));
    if (heap.size() < window_) {
      fresh.ranks = ranks_.size();
      ranks_.resize(ranks_.size() + keys_.size());
    } else if (is_better(fresh, heap.front())) {
      std::pop_heap(heap.begin(), heap.end(), is_better);
      fresh.ranks = heap.back().ranks;
      heap.pop_back();
    } else {
      return bar;
    }
    std::copy_n(ranks_.data(), keys_.size(), ranks_.data() + fresh.ranks);
    heap.push_back(fresh);
    std::push_heap(heap.begin(), heap.end(), is_better);
    return heap.size() < window_ ? bar : ranks_[heap.front().ranks];
  }

  void keep_best(owner_hits& own) {
    for (const candidate& each : own.heap) {
      kept_hit& kept = own.best.emplace_back(kept_hit{each.hit, {}});
      kept.values.reserve(keys_.size());
      for (std::size_t key = 0; key < keys_.size(); ++key)
        kept.values.push_back(readers_[key].value_of(ranks_[each.ranks + key]));
      shard_.memory.take(kept.value_bytes());
    }
    own.heap.clear();
    std::sort(own.best.begin(), own.best.end(),
              [this](const kept_hit& left, const kept_hit& right) {
                for (std::size_t key = 0; key < keys_.size(); ++key)
                  if (const int order = compare(left.values[key], right.values[key], keys_[key]))
                    return order < 0;
                return left.hit.doc < right.hit.doc;
              });
    for (; own.best.size() > window_; own.best.pop_back())
      shard_.memory.give_back(own.best.back().value_bytes());
  }

  [[nodiscard]] ranked_hits rank(bucket_id owner) const {
    const bool shows_scores = columns_.empty() || wanted_.track_scores;
    ranked_hits ranked;
    for (const kept_hit& kept : owners_.of(owner).best) {
      ranked.hits.push_back({kept.hit.doc, shows_scores ? kept.hit.score : unscored});
      if (!columns_.empty())
        ranked.sort_values.insert(ranked.sort_values.end(), kept.values.begin(), kept.values.end());
    }
    if (ranked.hits.empty())
      return ranked;
    if (shows_scores)
      ranked.max_score = tallies_.of(owner).max_score;
    if (rescores_) {
      source_.rescore(ranked, source_.should_stop);
      keep_first_hits(ranked, wanted_.window());
    }
    return ranked;
  }

  [[nodiscard]] message<schema::QueryResult> comparable_values(const ranked_hits& ranked) const {
    message_builder<schema::QueryResult> values;
    write_sort_values(*values, columns_, ranked);
    return std::move(values).finish();
  }

  const hits_request& wanted_;
  shard_scope& shard_;
  page_source source_;
  std::vector<sort_column> columns_;
  page_writer pages_;
  bool rescores_;
  std::uint32_t window_;
  /// Those of the columns, or else the score.
  std::vector<sort_key> keys_;
  bucket_array<tally> tallies_;
  bucket_array<owner_hits> owners_;

  // Of the segment.
  doc_id base_ = 0;
  std::vector<sort_reader> readers_;
  /// The owners whose heaps are not empty.
  counted_vector<bucket_id> entered_;
  /// A rank for each key: first of the challenger, then of each candidate.
  counted_vector<sort_rank> ranks_;
  std::vector<sort_rank> first_ranks_;
};

}  // namespace

std::unique_ptr<collector> make_top_hits_collector(const hits_request& wanted,
                                                   std::string_view nested_path,
                                                   shard_scope& shard) {
  return std::make_unique<top_hits_collector>(wanted, nested_path, shard);
}

}  // namespace troupe::aggregate
