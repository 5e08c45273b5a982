#include <array>
#include <chrono>
#include <optional>

#include "engine/aggregate/aggregate.hpp"
#include "engine/aggregate/collector.hpp"
#include "engine/aggregate/request.hpp"
#include "engine/search/matcher.hpp"
#include "engine/search/searcher.hpp"

namespace troupe::aggregate {
namespace {

/// How long a shard that was told to stop may go on writing what it has found.
constexpr std::chrono::milliseconds writing_grace{250};

/// Makes the shard's loops ask `should_stop` while it lasts.
class paced_phase {
public:
  paced_phase(shard_scope& shard, absl::FunctionRef<bool()> should_stop) noexcept
      : shard_(shard), pace_(should_stop), before_(shard.pace) {
    shard_.pace = &pace_;
  }
  paced_phase(const paced_phase&) = delete;
  paced_phase& operator=(const paced_phase&) = delete;
  ~paced_phase() { shard_.pace = before_; }

private:
  shard_scope& shard_;
  pacer pace_;
  pacer* before_;
};

constexpr auto never_stop = [] { return false; };

}  // namespace

struct shard_aggregator::parts {
  parts(const request& wanted, const shard_inputs& inputs)
      : wanted(wanted),
        memory(inputs.memory),
        shard{inputs.fields,      inputs.documents,   inputs.context,   inputs.matches,
              inputs.everything,  inputs.pages,       memory,           &unhurried,
              inputs.shard_count, inputs.max_buckets, inputs.is_limited} {
    for (const std::unique_ptr<aggregation>& node : wanted.top)
      list(*top.emplace_back(make_collectors(*node, shard)));
  }

  void list(collector& each) {
    by_place.push_back(&each);
    for (const std::unique_ptr<collector>& child : each.children)
      list(*child);
  }

  /// Those that need no scores go by themselves, because they can take windows and runs.
  void collect_all() {
    for (const bool scored : {false, true}) {
      std::vector<collector*> targets;
      for (std::size_t place = 0; place < top.size(); ++place)
        if (tree_needs_scores(*wanted.top[place]) == scored)
          targets.push_back(top[place].get());
      collect_matches(shard.matches, targets, scored, shard);
    }
    for (const std::unique_ptr<collector>& each : top)
      each->collect_beyond_matches();
  }

  /// Has `write` fill each of `count` partials, or else leaves none if that is stopped.
  bool answer(std::size_t count, absl::FunctionRef<bool()> should_stop,
              absl::FunctionRef<bool(unsigned, schema::Partial::Builder)> write,
              schema::Aggregations::Builder out) {
    const paced_phase phase{shard, should_stop};
    bool is_complete = true;
    try {
      auto partials = out.initPartials(static_cast<unsigned>(count));
      for (unsigned place = 0; place < count; ++place)
        is_complete &= write(place, partials[place]);
    } catch (const search_stopped&) {
      out.initPartials(0);
      is_spent = true;
    }
    out.setIsComplete(is_complete || is_spent);
    return !is_spent;
  }

  const request& wanted;
  memory_account memory;
  pacer unhurried{never_stop};
  shard_scope shard;
  std::vector<std::unique_ptr<collector>> top;
  std::vector<collector*> by_place;
  /// Whether writing was cut short, which leaves the collectors unfit for more.
  bool is_spent = false;
};

shard_aggregator::shard_aggregator(const request& wanted, const shard_inputs& shard)
    : parts_(std::make_unique<parts>(wanted, shard)) {}

shard_aggregator::~shard_aggregator() = default;

bool shard_aggregator::collect(absl::FunctionRef<bool()> should_stop,
                               schema::Aggregations::Builder out) {
  using clock = std::chrono::steady_clock;
  std::optional<clock::time_point> stopped_at;
  try {
    const paced_phase phase{parts_->shard, should_stop};
    parts_->collect_all();
  } catch (const search_stopped&) {
    stopped_at = clock::now();
  }
  const auto is_past_grace = [&] {
    if (!stopped_at && should_stop())
      stopped_at = clock::now();
    return stopped_at && clock::now() - *stopped_at > writing_grace;
  };
  const auto write = [&](unsigned place, schema::Partial::Builder partial) {
    return write_partial(*parts_->top[place], std::array<bucket_id, 1>{0}, parts_->shard, partial);
  };
  return parts_->answer(parts_->top.size(), is_past_grace, write, out) && !stopped_at;
}

bool shard_aggregator::refine(schema::Refinement::Reader wanted,
                              absl::FunctionRef<bool()> should_stop,
                              schema::Aggregations::Builder out) {
  if (parts_->is_spent)
    return false;
  const auto demands = wanted.getDemands();
  const auto write = [&](unsigned place, schema::Partial::Builder partial) {
    const auto demand = demands[place];
    partial_reader::expect(demand.getAggregation() < parts_->by_place.size());
    return write_refined(*parts_->by_place[demand.getAggregation()], demand.getTerms(),
                         parts_->shard, partial);
  };
  return parts_->answer(demands.size(), should_stop, write, out);
}

std::uint64_t estimated_cost(const request& wanted, const searcher& matches,
                             const view& documents) {
  constexpr std::uint64_t quick_preparation = 100;
  constexpr std::uint64_t nanoseconds_per_number = 3;
  constexpr std::uint64_t nanoseconds_per_bulky_row = 30;
  constexpr std::uint64_t nanoseconds_per_segment = 3000;
  std::uint64_t rows = documents.doc_count();
  if (!needs_every_shard(wanted) && matches.preparation_cost() <= quick_preparation) {
    rows = 0;
    for (std::size_t index = 0; index < documents.segments().size(); ++index)
      if (const matcher* each = matches.matcher_for(index))
        rows += each->traits().matches;
  }
  std::uint64_t nanoseconds = 0;
  for (const aggregation* node : wanted.all) {
    const bool is_light = node->form <= aggregation::shape::metric && !node->is_bulky();
    nanoseconds += rows * (is_light ? nanoseconds_per_number : nanoseconds_per_bulky_row) +
                   documents.segments().size() * nanoseconds_per_segment;
    // Filters and arrays by ordinal cost by the size of the shard, however few documents match.
    nanoseconds += is_light ? 0 : documents.doc_count() / 4;
  }
  return nanoseconds / 1000;
}

}  // namespace troupe::aggregate
