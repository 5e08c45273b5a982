#include <array>
#include <map>
#include <utility>

#include "engine/aggregate/aggregate.hpp"
#include "engine/aggregate/merger.hpp"
#include "engine/aggregate/pipelines/pipeline.hpp"
#include "engine/aggregate/reply.hpp"
#include "engine/aggregate/request.hpp"

namespace troupe::aggregate {
namespace {

constexpr std::array<bucket_id, 1> top_owner{0};

/// Far more than each level of the deepest tree needs. It ends the talk with a shard that lies.
constexpr std::size_t max_rounds = 8 * request::max_depth;

}  // namespace

class aggregation_merger::parts final : public demands {
public:
  parts(const request& wanted, memory_pool& pool, merge_options options)
      : wanted_(wanted),
        memory_(pool),
        scope_{memory_, options.now, options.shard_count, options.max_buckets,
               options.total_as_integer},
        shards_(options.shard_count) {
    for (const std::unique_ptr<aggregation>& node : wanted.top)
      list(*top_.emplace_back(make_mergers(*node, scope_)));
  }

  void add(std::uint32_t slot, schema::Aggregations::Reader answer) {
    shard_progress& shard = shards_.at(slot);
    const auto partials = answer.getPartials();
    // A shard that ran out of time while it was writing has no partials.
    if (std::exchange(shard.has_answered, true) || partials.size() == 0)
      return;
    partial_reader::expect(partials.size() == top_.size());
    shard.can_refine = !answer.getIsComplete();
    for (unsigned place = 0; place < partials.size(); ++place)
      add_partial(*top_[place], partials[place], slot, top_owner);
  }

  std::vector<shard_refinement> next_round() {
    ++rounds_;
    for (std::uint32_t slot = 0; slot < shards_.size(); ++slot)
      if (!shards_[slot].awaited.empty() || rounds_ > max_rounds)
        give_up(slot);
    for (const std::unique_ptr<merger>& each : top_)
      each->seek_proof(top_owner, *this);
    std::vector<shard_refinement> round;
    for (std::uint32_t slot = 0; slot < shards_.size(); ++slot)
      if (can_ask(slot) && !shards_[slot].awaited.empty())
        round.push_back({slot, refinement_of(shards_[slot])});
    return round;
  }

  void add_refined(std::uint32_t slot, schema::Aggregations::Reader answer) {
    const auto asked = std::exchange(shards_.at(slot).awaited, {});
    const auto partials = answer.getPartials();
    if (asked.empty())
      return;
    if (partials.size() == 0) {
      give_up(slot);
      return;
    }
    partial_reader::expect(partials.size() == asked.size());
    unsigned next = 0;
    for (const auto& [place, demand] : asked)
      add_partial(*by_place_[place], partials[next++], slot, demand.owners);
  }

  void give_up(std::uint32_t slot) {
    shard_progress& shard = shards_.at(slot);
    shard.can_refine = false;
    shard.awaited.clear();
  }

  std::string finish(bool typed_keys) {
    std::vector<finished> results;
    results.reserve(top_.size() + wanted_.pipelines.size());
    for (const std::unique_ptr<merger>& each : top_)
      results.push_back(each->result(top_owner[0]));
    if (!wanted_.pipelines.empty())
      run_sibling_pipelines(wanted_.pipelines, results, scope_);
    return write_reply(results, typed_keys);
  }

  partial_writer& ask(const merger& asking, std::uint32_t shard, bucket_id owner_on_shard,
                      bucket_id owner) override {
    open_demand& demand =
        shards_.at(shard).awaited.try_emplace(asking.node->place, memory_).first->second;
    demand.owners_on_shard.push_back(owner_on_shard);
    demand.owners.push_back(owner);
    return demand.terms;
  }

  [[nodiscard]] bool can_ask(std::uint32_t shard) const override {
    return shards_.at(shard).can_refine;
  }

private:
  /// What one merger asks of one shard in one round.
  struct open_demand {
    explicit open_demand(memory_account& memory)
        : terms(memory), owners_on_shard(memory), owners(memory) {}

    partial_writer terms;
    counted_vector<bucket_id> owners_on_shard;
    counted_vector<bucket_id> owners;
  };

  struct shard_progress {
    bool has_answered = false;
    bool can_refine = false;
    /// By `aggregation::place`.
    std::map<std::uint32_t, open_demand> awaited{};
  };

  static message<schema::Refinement> refinement_of(const shard_progress& shard) {
    message_builder<schema::Refinement> built;
    auto list = built->initDemands(static_cast<unsigned>(shard.awaited.size()));
    unsigned next = 0;
    for (const auto& [place, demand] : shard.awaited) {
      auto out = list[next++];
      out.setAggregation(place);
      auto terms = out.initTerms();
      demand.terms.copy_to(terms);
      terms.setOwners(kj::arrayPtr(demand.owners_on_shard.data(), demand.owners_on_shard.size()));
    }
    return std::move(built).finish();
  }

  void list(merger& each) {
    by_place_.push_back(&each);
    for (const std::unique_ptr<merger>& child : each.children)
      list(*child);
  }

  const request& wanted_;
  memory_account memory_;
  merge_scope scope_;
  std::vector<shard_progress> shards_;
  std::vector<std::unique_ptr<merger>> top_;
  std::vector<merger*> by_place_;
  std::size_t rounds_ = 0;
};

aggregation_merger::aggregation_merger(const request& wanted, memory_pool& memory,
                                       merge_options options)
    : parts_(std::make_unique<parts>(wanted, memory, options)) {}

aggregation_merger::aggregation_merger(aggregation_merger&&) noexcept = default;
aggregation_merger& aggregation_merger::operator=(aggregation_merger&&) noexcept = default;
aggregation_merger::~aggregation_merger() = default;

void aggregation_merger::add(std::uint32_t slot, schema::Aggregations::Reader answer) {
  parts_->add(slot, answer);
}

std::vector<shard_refinement> aggregation_merger::next_round() {
  return parts_->next_round();
}

void aggregation_merger::add_refined(std::uint32_t slot, schema::Aggregations::Reader answer) {
  parts_->add_refined(slot, answer);
}

void aggregation_merger::give_up(std::uint32_t slot) {
  parts_->give_up(slot);
}

std::string aggregation_merger::finish(bool typed_keys) {
  return parts_->finish(typed_keys);
}

}  // namespace troupe::aggregate
