#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <numeric>
#include <queue>
#include <span>
#include <string_view>
#include <utility>

#include "engine/aggregate/histograms/two_rounds.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"

namespace troupe::aggregate {
namespace {

/// Joins the two neighbours whose means are nearest, again and again, until no more than `most` are
/// left and no two have the same mean. The means ascend.
void join_nearest(counted_vector<value_cluster>& clusters, std::size_t most) {
  const std::size_t end = clusters.size();
  // Places past the end stand for no neighbour.
  counted_vector<std::size_t> before(end, 0, clusters.get_allocator());
  counted_vector<std::size_t> after(end, 0, clusters.get_allocator());
  std::iota(before.begin(), before.end(), std::numeric_limits<std::size_t>::max());
  std::iota(after.begin(), after.end(), std::size_t{1});

  using gap = std::pair<double, std::size_t>;
  std::priority_queue<gap, counted_vector<gap>, std::greater<>> gaps{
      std::greater<>{}, counted_vector<gap>(clusters.get_allocator())};
  const auto has_gap = [&](std::size_t left) { return left < end && after[left] < end; };
  const auto width_after = [&](std::size_t left) {
    return clusters[after[left]].mean - clusters[left].mean;
  };
  const auto note_gap = [&](std::size_t left) {
    if (has_gap(left))
      gaps.emplace(width_after(left), left);
  };
  for (std::size_t left = 0; left < end; ++left)
    note_gap(left);

  for (std::size_t size = end; !gaps.empty() && (size > most || gaps.top().first <= 0);) {
    const auto [width, left] = gaps.top();
    gaps.pop();
    if (!has_gap(left) || width != width_after(left))
      continue;
    const std::size_t right = after[left];
    clusters[left].add(std::exchange(clusters[right], {}));
    after[left] = std::exchange(after[right], end);
    if (after[left] < end)
      before[after[left]] = left;
    note_gap(before[left]);
    note_gap(left);
    --size;
  }
  std::erase_if(clusters, [](const value_cluster& cluster) { return cluster.weight == 0; });
}

class variable_width_histogram final : public aggregation {
public:
  explicit variable_width_histogram(const definition& given) : aggregation(shape::buckets) {
    for (const json_value& option : given.body.as_object()) {
      if (option.key() == "buckets")
        most_buckets = read_size(option, 0, given.name);
      else if (option.key() == "shard_size")
        shard_size = read_size(option, 1, given.name);
      else if (option.key() == "initial_buffer")
        buffer_size = read_size(option, 0, given.name);
      else if (!values.read(option))
        given.refuse(option);
    }
    values.require_field();
    if (shard_size == 0)
      shard_size = 50 * most_buckets;
    if (buffer_size == 0)
      buffer_size = std::max(std::min<std::size_t>(10 * shard_size, 50'000), most_buckets);
    if (buffer_size < most_buckets) {
      throw error{errors::illegal_argument,
                  "initial_buffer must be at least buckets but was [{}<{}] for [{}]", buffer_size,
                  most_buckets, given.name};
    }
    if (shard_size * 3 / 4 < most_buckets) {
      throw error{errors::illegal_argument,
                  "3/4 of shard_size must be at least buckets but was [{}<{}] for [{}]",
                  shard_size * 3 / 4, most_buckets, given.name};
    }
  }

  [[nodiscard]] std::unique_ptr<collector> make_collector(shard_scope& shard) const override;
  [[nodiscard]] std::unique_ptr<merger> make_merger(merge_scope& scope) const override;

  value_request values;
  std::size_t most_buckets = 10;
  std::size_t shard_size = 0;
  std::size_t buffer_size = 0;

private:
  static std::size_t read_size(const json_value& option, std::int64_t above,
                               std::string_view own_name) {
    const std::int64_t size = option.as_integer();
    if (size <= above || size > std::numeric_limits<std::int32_t>::max()) {
      throw error{errors::illegal_argument, "{} must be greater than {} and below 2^31 for [{}]",
                  option.key(), above, own_name};
    }
    return static_cast<std::size_t>(size);
  }
};

class variable_width_collector final : public two_round_collector {
public:
  variable_width_collector(const variable_width_histogram& request, shard_scope& shard)
      : two_round_collector(request.values, request, accepted, shard, true),
        request_(request),
        sketches_(shard.memory, {counted_vector<value_cluster>(shard.memory)}) {}

private:
  static constexpr std::array accepted{value_family::number, value_family::date,
                                       value_family::boolean};

  struct sketch {
    counted_vector<value_cluster> clusters;
    /// So many come first, ascend and do not overlap. The rest are single values outside those.
    std::size_t settled = 0;
  };

  void summarize(const doc_rows& rows, const row_values<double>& values) override {
    sketch* const sketches = sketches_.up_to(rows.owner_end);
    for (std::size_t place = 0; place < values.values.size(); ++place)
      take(sketches[rows.owner(values.row(place))], values.values[place]);
  }

  void take(sketch& into, double value) const {
    const std::span settled{into.clusters.data(), into.settled};
    const auto found = std::partition_point(settled.begin(), settled.end(),
                                            [&](const auto& each) { return each.max < value; });
    if (found != settled.end() && found->min <= value) {
      found->add(value);
      return;
    }
    into.clusters.emplace_back().add(value);
    // Waiting for at least as many as are settled keeps the cost for each value logarithmic.
    if (into.clusters.size() - into.settled >= std::max(request_.buffer_size, into.settled))
      settle(into);
  }

  void settle(sketch& whole) const {
    std::sort(whole.clusters.begin(), whole.clusters.end(),
              [](const auto& left, const auto& right) { return left.mean < right.mean; });
    join_nearest(whole.clusters, request_.shard_size);
    whole.settled = whole.clusters.size();
  }

  std::span<const value_cluster> summary(bucket_id owner) override {
    settle(sketches_[owner]);
    return sketches_[owner].clusters;
  }

  const variable_width_histogram& request_;
  bucket_array<sketch> sketches_;
};

class variable_width_merger final : public two_round_merger {
public:
  variable_width_merger(const variable_width_histogram& request, merge_scope& scope)
      : two_round_merger(request.values, scope), most_buckets_(request.most_buckets) {}

private:
  counted_vector<double> choose_edges(bucket_id /*owner*/,
                                      counted_vector<value_cluster>& clusters) override {
    join_nearest(clusters, most_buckets_);
    counted_vector<double> edges(1, clusters.front().min, scope_.memory);
    for (std::size_t place = 1; place < clusters.size(); ++place) {
      // The clusters of different shards may overlap.
      const double start = clusters[place].min;
      const double edge = std::max(start, std::midpoint(start, clusters[place - 1].max));
      if (edge > edges.back())
        edges.push_back(edge);
    }
    return edges;
  }

  finished finish(bucket_id owner) override {
    finished made{.listed = finished::listing::array};
    for (const counted_bucket& bucket : buckets_of(owner)) {
      if (bucket.doc_count == 0)
        continue;
      const value_printer& printer = kind_.printer();
      finished_bucket& shown = made.buckets.emplace_back();
      shown.position = bucket.values.mean;
      shown.label = printer.text_of(shown.position);
      json_writer out{shown.members};
      const auto show = [&](std::string_view key, std::string_view text_key, double number) {
        out.key(key).real(number);
        if (printer.is_formatted())
          out.key(text_key).string(printer.text_of(number));
      };
      show("min", "min_as_string", bucket.values.min);
      show("key", "key_as_string", bucket.values.mean);
      show("max", "max_as_string", bucket.values.max);
      fill(shown, bucket);
    }
    return made;
  }

  std::size_t most_buckets_;
};

std::unique_ptr<collector> variable_width_histogram::make_collector(shard_scope& shard) const {
  return std::make_unique<variable_width_collector>(*this, shard);
}

std::unique_ptr<merger> variable_width_histogram::make_merger(merge_scope& scope) const {
  if (most_buckets > scope.max_buckets)
    throw error{errors::illegal_argument, "buckets must be less than {}", scope.max_buckets + 1};
  return std::make_unique<variable_width_merger>(*this, scope);
}

}  // namespace

std::unique_ptr<aggregation> read_variable_width_histogram(const definition& given) {
  return std::make_unique<variable_width_histogram>(given);
}

}  // namespace troupe::aggregate
