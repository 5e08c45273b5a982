#include "actors/search/phase_choices.hpp"

#include <algorithm>

#include "actors/search/failures.hpp"
#include "engine/aggregate/aggregate.hpp"
#include "engine/phases/search_request.hpp"

namespace troupe {
namespace {

constexpr std::size_t default_pre_filter_shard_size = 128;

void write_hold(schema::Target::Hold::Builder out, const view_hold& hold) {
  out.setKind(hold.kind);
  out.setToken(as_data(hold.token));
  out.setKeepAliveMillis(
      static_cast<std::uint64_t>(hold.keep_alive / std::chrono::milliseconds{1}));
  out.setOpens(hold.opens());
}

void write_group(schema::Target::Group::Builder out, const collapsed_group& group) {
  out.setDefinition(group.definition);
  out.setMissing(!group.value);
  if (group.value)
    out.setValue(as_data(*group.value));
}

}  // namespace

const hits_request& hits_wanted(const search_plan& plan) {
  const search_request& request = plan.search.request();
  return plan.group ? request.inner_hits[plan.group->definition].hits : request.hits;
}

bool matches_everything(const search_request& request) {
  return request.query == nullptr || request.query->find("match_all") != nullptr;
}

bool is_profiled(const search_plan& plan) {
  return plan.search.request().is_profiled && !plan.group;
}

bool should_pool_statistics(const search_plan& plan) {
  const bool is_wanted = plan.options.type ? plan.options.type == search_type::dfs_query_then_fetch
                                           : plan.scope->wants_global_statistics;
  return is_wanted && !plan.statistics && plan.scope->shards.size() > 1 &&
         !plan.search.request().only_suggests();
}

bool should_pre_filter(const search_plan& plan) {
  const search_request& request = plan.search.request();
  // Any shard may suggest, and each must keep its place in a scroll.
  if (plan.group || request.suggest || request.mode.is_scroll)
    return false;
  if (plan.hold && plan.hold->opens())
    return request.query != nullptr;  // A point in time's `index_filter`.
  if (request.aggregations && aggregate::needs_every_shard(*request.aggregations))
    return false;
  const bool sorts_by_field =
      !request.hits.sort.empty() && request.hits.sort[0].by == sort_key::source::field;
  // An index that takes no writes is likely to be old, and so to be skipped.
  const std::size_t threshold = plan.options.pre_filter_shard_size.value_or(
      sorts_by_field || plan.scope->has_blocked_index ? 1 : default_pre_filter_shard_size);
  return (sorts_by_field || !matches_everything(request)) && plan.scope->shards.size() > threshold;
}

bool should_survey_groups(const search_plan& plan) {
  const search_request& request = plan.search.request();
  return !plan.group && (request.counts_groups ||
                         (request.pages_through_groups() && plan.scope->shards.size() > 1));
}

void write_target(schema::Target::Builder out, const search_plan& plan, std::uint32_t slot,
                  const view_pin& pin, std::string_view node_id) {
  const search_scope::index& index = plan.scope->index_of(slot);
  pin.write_id(out.initContext());
  out.initShard().setIndexUuid(index.uuid);
  out.getShard().setNumber(plan.scope->shards[slot].number);
  out.setIndexName(as_data(index.name));
  out.setAliasFilter(as_data(index.alias_filter));
  out.setBoost(index.boost);
  out.setShardCount(static_cast<std::uint32_t>(plan.scope->shards.size()));
  out.setNodeId(as_data(node_id));
  out.setIsProfiled(is_profiled(plan));
  if (plan.hold)
    write_hold(out.initHold(), *plan.hold);
  if (plan.group)
    write_group(out.initGroup(), *plan.group);
}

std::string_view objection_to(const shard_tally& shards, const search_options& options) {
  const auto all = [&shards](auto test) { return std::ranges::all_of(shards.failures, test); };
  const bool are_excused = all([](const shard_failure& each) { return each.is_excused; });
  if (shards.failures.size() + shards.skipped < shards.total)
    return are_excused || options.allow_partial_results == true ? "" : "Partial shards failure";
  // A search that is at fault itself is never answered with an empty page.
  const bool is_blameless =
      all([](const shard_failure& each) { return !is_clients_error(each.cause); });
  return are_excused && is_blameless ? "" : "all shards failed";
}

}  // namespace troupe
