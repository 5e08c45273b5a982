#include "engine/aggregate/histograms/two_rounds.hpp"

#include <array>
#include <cmath>
#include <tuple>
#include <utility>

// A partial result starts with its round. A summary is a list of clusters. Counts are a list of
// buckets, each with its place among the edges, its cluster and its count. A demand lists the
// edges.
namespace troupe::aggregate {
namespace {

constexpr std::int64_t summary_round = 0;
constexpr std::int64_t counting_round = 1;

/// Tries `guess` first, since neighbouring documents often share a bucket.
std::size_t place_among(std::span<const double> edges, double value, std::size_t guess) {
  if (value >= edges[guess] && (guess + 1 == edges.size() || value < edges[guess + 1]))
    return guess;
  const auto above = std::upper_bound(edges.begin() + 1, edges.end(), value);
  return static_cast<std::size_t>(above - edges.begin()) - 1;
}

}  // namespace

value_cluster value_cluster::read(partial_reader& in) {
  value_cluster cluster;
  for (double* part : {&cluster.min, &cluster.max, &cluster.mean, &cluster.weight}) {
    *part = in.real();
    partial_reader::expect(std::isfinite(*part));
  }
  partial_reader::expect(cluster.min <= cluster.max && cluster.weight >= 1 &&
                         cluster.weight <= 0x1p63);
  return cluster;
}

void value_cluster::write(partial_writer& out) const {
  for (const double part : {min, max, mean, weight})
    out.real(part);
}

two_round_collector::two_round_collector(const value_request& request, const aggregation& node,
                                         std::span<const value_family> accepted, shard_scope& shard,
                                         bool measures)
    : bucket_collector(shard),
      values_(request, node, accepted, shard),
      measures_(measures),
      documents_(shard.memory,
                 {counted_vector<held_run>(shard.memory), counted_vector<float>(shard.memory)}),
      measured_(shard.memory) {
  // A format that does not fit is refused before any work.
  std::ignore = value_printer{request, values_.kind()};
}

void two_round_collector::begin_segment(std::size_t index) {
  open_segment_ = static_cast<std::uint32_t>(index);
  values_.open(index);
}

void two_round_collector::collect(const doc_rows& rows) {
  const row_values<double> values = values_.numbers(rows);
  if (values.values.empty())
    return;
  summarize(rows, values);
  held_documents* const all = documents_.up_to(rows.owner_end);
  const bool is_one_run = rows.is_consecutive && rows.owners == nullptr;
  const std::size_t length = is_one_run ? rows.size() : 1;
  for (std::size_t row = 0; row < rows.size(); row += length) {
    auto& [runs, scores] = all[rows.owner(row)];
    const doc_range docs{rows.docs[row], rows.docs[row] + static_cast<doc_id>(length)};
    if (!runs.empty() && runs.back().segment == open_segment_ && runs.back().docs.to == docs.from)
      runs.back().docs.to = docs.to;
    else
      runs.push_back({open_segment_, docs});
    if (rows.scores != nullptr)
      scores.insert(scores.end(), rows.scores + row, rows.scores + row + length);
  }
}

void two_round_collector::describe(partial_writer& out) {
  values_.kind().write(out);
}

void two_round_collector::write(bucket_id owner, partial_writer& out) {
  const std::span<const value_cluster> clusters = summary(owner);
  out.integer(summary_round);
  out.integer(static_cast<std::int64_t>(clusters.size()));
  for (const value_cluster& cluster : clusters)
    cluster.write(out);
  if (!clusters.empty())
    out.mark_incomplete();
}

void two_round_collector::refine(bucket_id owner, partial_reader& demand, partial_writer& out) {
  counted_vector<double> edges(demand.count(), 0, shard_.memory);
  for (double& edge : edges)
    edge = demand.real();
  partial_reader::expect(!edges.empty());
  measured_.assign(edges.size(), {});
  replay(documents_.of(owner), edges);

  const auto is_filled = [&](bucket_id place) { return counts_.of(first_bucket_ + place) > 0; };
  const auto end = static_cast<bucket_id>(edges.size());
  std::int64_t filled = 0;
  for (bucket_id place = 0; place < end; ++place)
    filled += is_filled(place) ? 1 : 0;
  out.integer(counting_round);
  out.integer(filled);
  for (bucket_id place = 0; place < end; ++place) {
    if (!is_filled(place))
      continue;
    if (!measures_)
      measured_[place].add(edges[place]);
    out.integer(place);
    measured_[place].write(out);
    write_bucket(first_bucket_ + place, out);
  }
  first_bucket_ += end;
  // The sub-aggregations may yet be asked for more.
  out.mark_incomplete();
}

void two_round_collector::replay(const held_documents& held, std::span<const double> edges) {
  std::array<doc_id, max_rows> docs{};
  std::size_t size = 0;
  const float* scores = held.scores.empty() ? nullptr : held.scores.data();
  const auto count_batch = [&] {
    if (size == 0)
      return;
    shard_.pace->step();
    const bool is_consecutive = docs[size - 1] - docs[0] == size - 1;
    count({.docs = {docs.data(), size}, .scores = scores, .is_consecutive = is_consecutive}, edges);
    if (scores != nullptr)
      scores += size;
    size = 0;
  };
  for (auto run = held.runs.begin(); run != held.runs.end();) {
    const std::uint32_t segment = run->segment;
    values_.open(segment);
    bucket_collector::begin_segment(segment);
    for (; run != held.runs.end() && run->segment == segment; ++run) {
      if (size == max_rows || (size > 0 && run->docs.from <= docs[size - 1]))
        count_batch();
      for (doc_id doc = run->docs.from; doc < run->docs.to; ++doc) {
        if (size == max_rows)
          count_batch();
        docs[size++] = doc;
      }
    }
    count_batch();
    bucket_collector::end_segment();
  }
}

void two_round_collector::count(const doc_rows& rows, std::span<const double> edges) {
  const row_values<double> values = values_.numbers(rows);
  std::size_t place = 0;
  for (std::size_t at = 0; at < values.values.size(); ++at) {
    const std::size_t before = std::exchange(place, place_among(edges, values.values[at], place));
    if (measures_)
      measured_[place].add(values.values[at]);
    if (at == 0 || place != before || values.row(at) != values.row(at - 1))
      put_row(rows, values.row(at), first_bucket_ + static_cast<bucket_id>(place));
  }
  flush(rows);
}

two_round_merger::two_round_merger(const value_request& request, merge_scope& scope)
    : scope_(scope),
      kind_(request),
      owners_(scope.memory,
              {counted_vector<value_cluster>(scope.memory), counted_vector<source>(scope.memory)}),
      buckets_(scope.memory) {}

void two_round_merger::begin(partial_reader& in) {
  kind_.add(in);
}

void two_round_merger::add(bucket_id owner, partial_reader& in) {
  owner_state& state = owners_[owner];
  const bool is_summary = in.integer() == summary_round;
  const std::size_t size = in.count();
  if (is_summary && size > 0)
    state.sources.push_back({in.shard(), in.owner_on_shard()});
  for (std::size_t left = size; left > 0; --left) {
    if (is_summary) {
      state.clusters.push_back(value_cluster::read(in));
      continue;
    }
    const std::int64_t place = in.integer();
    partial_reader::expect(place >= 0 && place < state.bucket_count);
    const bucket_id bucket = state.first_bucket + static_cast<bucket_id>(place);
    buckets_[bucket].values.add(value_cluster::read(in));
    const std::int64_t count = in.integer();
    partial_reader::expect(count >= 0 && count <= std::numeric_limits<std::uint32_t>::max());
    buckets_[bucket].doc_count += count;
    in.bucket(bucket);
  }
}

void two_round_merger::seek_proof(std::span<const bucket_id> owners, demands& out) {
  counted_vector<bucket_id> counted(scope_.memory);
  for (const bucket_id owner : owners) {
    const owner_state& state = owners_.of(owner);
    if (state.bucket_count == 0 && !state.clusters.empty()) {
      plan(owner, out);
      continue;
    }
    for (bucket_id place = 0; place < state.bucket_count; ++place)
      counted.push_back(state.first_bucket + place);
  }
  seek_proof_in(counted, out);
}

void two_round_merger::plan(bucket_id owner, demands& out) {
  owner_state& state = owners_[owner];
  std::sort(state.clusters.begin(), state.clusters.end(),
            [](const value_cluster& left, const value_cluster& right) {
              return std::tie(left.mean, left.min, left.max, left.weight) <
                     std::tie(right.mean, right.min, right.max, right.weight);
            });
  const counted_vector<double> edges = choose_edges(owner, state.clusters);
  scope_.count_buckets(edges.size());
  state.first_bucket = static_cast<bucket_id>(buckets_.size());
  state.bucket_count = static_cast<bucket_id>(edges.size());
  for (const double edge : edges)
    buckets_.push_back({.edge = edge});
  for (const auto& [shard, owner_on_shard] : state.sources) {
    if (!out.can_ask(shard))
      continue;
    partial_writer& demand = out.ask(*this, shard, owner_on_shard, owner);
    demand.integer(state.bucket_count);
    for (const double edge : edges)
      demand.real(edge);
  }
}

std::span<const two_round_merger::counted_bucket> two_round_merger::buckets_of(
    bucket_id owner) const {
  const owner_state& state = owners_.of(owner);
  return std::span{buckets_}.subspan(state.first_bucket, state.bucket_count);
}

void two_round_merger::fill(finished_bucket& shown, const counted_bucket& bucket) {
  shown.doc_count = bucket.doc_count;
  shown.children = results_in(static_cast<bucket_id>(&bucket - buckets_.data()));
}

}  // namespace troupe::aggregate
