#include "actors/search/phase_choices.hpp"

#include <algorithm>

#include "actors/search/failures.hpp"
#include "engine/phases/search_request.hpp"

namespace troupe {
namespace {

constexpr std::size_t default_pre_filter_shard_size = 128;

}  // namespace

const hits_request& hits_wanted(const search_plan& plan) {
  const search_request& request = plan.search.request();
  return plan.group ? request.inner_hits[plan.group->definition].hits : request.hits;
}

bool matches_everything(const search_request& request) {
  return request.query == nullptr || request.query->find("match_all") != nullptr;
}

bool should_pool_statistics(const search_plan& plan) {
  const bool is_wanted = plan.options.type ? plan.options.type == search_type::dfs_query_then_fetch
                                           : plan.scope->wants_global_statistics;
  return is_wanted && !plan.statistics && plan.scope->shards.size() > 1;
}

bool should_pre_filter(const search_plan& plan) {
  const search_request& request = plan.search.request();
  const bool sorts_by_field =
      !request.hits.sort.empty() && request.hits.sort[0].by == sort_key::source::field;
  // An index that takes no writes is likely to be old, and so to be skipped.
  const std::size_t threshold = plan.options.pre_filter_shard_size.value_or(
      sorts_by_field || plan.scope->has_blocked_index ? 1 : default_pre_filter_shard_size);
  return !plan.group && (sorts_by_field || !matches_everything(request)) &&
         plan.scope->shards.size() > threshold;
}

void write_target(schema::Target::Builder out, const search_plan& plan, std::uint32_t slot,
                  const view_pin& pin) {
  const search_scope::index& index = plan.scope->index_of(slot);
  pin.write_id(out.initContext());
  out.initShard().setIndexUuid(index.uuid);
  out.getShard().setNumber(plan.scope->shards[slot].number);
  out.setIndexName(as_data(index.name));
  out.setAliasFilter(as_data(index.alias_filter));
  if (!plan.group)
    return;
  schema::Target::Group::Builder group = out.initGroup();
  group.setDefinition(plan.group->definition);
  group.setMissing(!plan.group->value);
  if (plan.group->value)
    group.setValue(as_data(*plan.group->value));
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
