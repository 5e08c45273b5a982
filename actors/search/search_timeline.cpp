#include "actors/search/search_timeline.hpp"

#include <algorithm>

#include "actors/search/phase_choices.hpp"
#include "engine/phases/search_profile.hpp"

namespace troupe {

search_timeline::search_timeline(const search_plan& plan, const node_context& node)
    : plan_(plan), node_(node) {
  if (!is_profiled(plan))
    return;
  profile_ = std::make_shared<search_profile>();
  // From the request's arrival: finding shards, looking documents up, and attempts that failed.
  profile_->phases.push_back({"plan", {}});
  const search_scope& scope = *plan.scope;
  for (const search_scope::shard& shard : scope.shards) {
    const search_scope::index& index = scope.indices[shard.index];
    profile_->shards.push_back({scope.clusters.empty() ? "" : scope.clusters[index.cluster].name,
                                index.name, shard.number});
  }
}

void search_timeline::begin_phase(std::string_view name) {
  if (!profile_)
    return;
  end_phase();
  const search_profile::phase last = profile_->phases.back();
  profile_->phases.push_back({name, last.start + last.length});
}

void search_timeline::end_phase() {
  search_profile::phase& last = profile_->phases.back();
  last.length = node_.now() - plan_.began.value() - last.start;
}

void search_timeline::note(const shard_timing& timing, std::string_view node_id) {
  const search_profile::phase& phase = profile_->phases.back();
  const std::chrono::nanoseconds elapsed = timing.answered - plan_.began.value() - phase.start;
  // The run time was measured by another node's clock.
  const std::chrono::nanoseconds run = std::clamp(timing.run, {}, elapsed);
  search_profile::shard& shard = profile_->shards[timing.slot];
  shard.node = node_id;
  shard.steps.push_back({phase.name, elapsed - run, run});
}

void search_timeline::note_query(std::uint32_t slot, schema::QueryResult::Reader answer) {
  if (!profile_)
    return;
  profile_->shards[slot].query = as_view(answer.getProfile().getQuery());
  profile_->shards[slot].documents_examined = answer.getProfile().getDocumentsExamined();
}

std::shared_ptr<const search_profile> search_timeline::finish() {
  if (profile_)
    end_phase();
  return std::move(profile_);
}

}  // namespace troupe
