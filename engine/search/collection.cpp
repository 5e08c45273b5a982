#include "engine/search/collection.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <set>

#include "engine/search/segment_walk.hpp"
#include "engine/search/top_rows.hpp"
#include "engine/search/top_scores.hpp"

namespace troupe {
namespace {

bool is_descending_score(const sort_key& key) noexcept {
  return key.by == sort_key::source::score && key.descending;
}

class collection {
public:
  collection(const view& documents, std::span<matcher* const> matchers, const ranking& order,
             pacer& pace)
      : documents_(documents), matchers_(matchers), pace_(pace), count_{order.count_up_to} {}

  void count() {
    for (std::size_t index = 0; index < matchers_.size(); ++index)
      walk(index, [](segment_walk walk) { walk.only_count(); });
  }

  void rank_by_score(std::uint32_t size, float floor) {
    top_scores best{size, floor};
    for (std::size_t index = 0; index < matchers_.size(); ++index) {
      best.begin_segment(documents_.base(index), documents_.segments()[index].hidden());
      walk(index, [&best](segment_walk walk) { walk.by_score(best); });
    }
    result_.hits = best.finish();
    if (!result_.hits.empty())
      result_.max_score = result_.hits.front().score;
  }

  /// `order.sort` is not empty.
  void rank_by_keys(const ranking& order) {
    std::vector<sorted_hit> best;
    for (const std::size_t index : best_segments_first(order)) {
      const bool full = best.size() == order.size && !order.pages_through_groups();
      top_rows rows{order, documents_.segments()[index], documents_.base(index), *matchers_[index],
                    full ? &best.back() : nullptr};
      walk(index, [&](segment_walk walk) {
        if (is_descending_score(order.sort.front()))
          walk.by_score(rows);
        else
          walk.by_key(rows, order.sort.front());
      });
      merge_into(best, rows.finish(), order);
    }
    if (order.pages_through_groups()) {
      std::erase_if(best, [&order](const sorted_hit& hit) {
        return compare_values(hit.values, order.after, order) <= 0;
      });
      best.resize(std::min<std::size_t>(best.size(), order.size));
    }
    report(std::move(best), order);
  }

  [[nodiscard]] ranked_hits finish() && {
    result_.total = count_.total;
    return std::move(result_);
  }

private:
  template <class Walk>
  void walk(std::size_t index, Walk how) {
    if (matchers_[index] == nullptr || result_.stopped)
      return;
    try {
      how(segment_walk{documents_.segments()[index], *matchers_[index], count_, pace_});
    } catch (const search_stopped&) {
      result_.stopped = true;
    }
  }

  [[nodiscard]] std::vector<std::size_t> best_segments_first(const ranking& wanted) const {
    const sort_key& key = wanted.sort.front();
    std::vector<std::size_t> order;
    for (std::size_t index = 0; index < matchers_.size(); ++index)
      if (matchers_[index] != nullptr)
        order.push_back(index);
    // Hits that tie with a page's last follow it, so the segments before it may not be needed.
    if (wanted.after.size() > 1 && wanted.sort[1].by == sort_key::source::doc)
      std::stable_partition(order.begin(), order.end(), [&](std::size_t index) {
        return documents_.base(index + 1) > std::get<std::int64_t>(wanted.after[1]);
      });
    if (key.by != sort_key::source::field || order.size() < 2)
      return order;
    std::vector<sort_value> best(matchers_.size());
    for (const std::size_t index : order) {
      const sort_reader reader{key, documents_.segments()[index].data(), 0};
      best[index] = reader.value_of(reader.bounds().best);
      if (!wanted.after.empty() && compare(best[index], wanted.after[0], key) < 0)
        best[index] = wanted.after[0];
    }
    std::stable_sort(order.begin(), order.end(), [&](std::size_t left, std::size_t right) {
      return compare(best[left], best[right], key) < 0;
    });
    return order;
  }

  static int compare_values(const std::vector<sort_value>& left,
                            const std::vector<sort_value>& right, const ranking& order) {
    for (std::size_t key = 0; key < order.sort.size(); ++key)
      if (const int sign = compare(left[key], right[key], order.sort[key]); sign != 0)
        return sign;
    return 0;
  }

  static void merge_into(std::vector<sorted_hit>& best, std::vector<sorted_hit> more,
                         const ranking& order) {
    const auto known = static_cast<std::ptrdiff_t>(best.size());
    std::move(more.begin(), more.end(), std::back_inserter(best));
    if (known == 0 || more.empty())
      return;
    std::inplace_merge(best.begin(), best.begin() + known, best.end(),
                       [&order](const sorted_hit& left, const sorted_hit& right) {
                         const int sign = compare_values(left.values, right.values, order);
                         return sign != 0 ? sign < 0 : left.doc < right.doc;
                       });
    if (order.collapse != nullptr) {
      std::set<sort_value> groups;
      std::erase_if(best, [&](const sorted_hit& hit) { return !groups.insert(hit.group).second; });
    }
    if (best.size() > order.size && !order.pages_through_groups())
      best.resize(order.size);
  }

  void report(std::vector<sorted_hit> best, const ranking& order) {
    for (sorted_hit& hit : best) {
      float score = std::numeric_limits<float>::quiet_NaN();
      for (sort_value& value : hit.values) {
        if (const auto* own = std::get_if<float>(&value))
          score = *own;
        result_.sort_values.push_back(std::move(value));
      }
      result_.hits.push_back({hit.doc, order.track_scores ? score_of(hit.doc) : score});
      if (order.collapse != nullptr)
        result_.groups.push_back(std::move(hit.group));
    }
    if (!best.empty() && is_descending_score(order.sort.front()))
      result_.max_score = result_.hits.front().score;
  }

  [[nodiscard]] float score_of(doc_id doc) const {
    const view::location found = documents_.locate(doc);
    block_array<batch_place> places;
    block_array<float> scores;
    matchers_[static_cast<std::size_t>(&found.in - documents_.segments().data())]->score(
        {&found.doc, 1}, places.data(), scores.data());
    return scores[0];
  }

  const view& documents_;
  std::span<matcher* const> matchers_;
  pacer& pace_;
  match_count count_;
  ranked_hits result_;
};

}  // namespace

ranked_hits collect(const view& documents, std::span<matcher* const> matchers, const ranking& order,
                    pacer& pace) {
  collection run{documents, matchers, order, pace};
  if (order.size == 0) {
    run.count();
  } else if (!order.sort.empty()) {
    run.rank_by_keys(order);
  } else if (order.collapse == nullptr && order.after.empty()) {
    run.rank_by_score(order.size, order.score_floor.value_or(0));
  } else {
    ranking by_score = order;
    by_score.sort.emplace_back();
    run.rank_by_keys(by_score);
  }
  ranked_hits result = std::move(run).finish();
  if (order.sort.empty()) {
    result.sort_values.clear();
  } else if (order.track_scores && order.size > 0 && !result.stopped) {
    ranking best_hit;
    best_hit.size = 1;
    best_hit.count_up_to = 0;
    result.max_score = collect(documents, matchers, best_hit, pace).max_score;
  }
  return result;
}

}  // namespace troupe
