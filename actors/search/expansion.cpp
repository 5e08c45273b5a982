#include "actors/search/expansion.hpp"

#include "engine/phases/search_request.hpp"

namespace troupe {
namespace {

constexpr std::uint32_t default_concurrent_group_searches = 8;

scope_ptr narrowed(const scope_ptr& scope, std::span<const std::uint32_t> slots) {
  if (slots.size() == scope->shards.size())
    return scope;
  auto part = std::make_shared<search_scope>(*scope);
  part->shards.clear();
  for (const std::uint32_t slot : slots)
    part->shards.push_back(scope->shards[slot]);
  return part;
}

}  // namespace

search_batch expansion_of(const search_plan& parent, std::span<const std::uint32_t> slots,
                          std::vector<std::optional<std::string>> groups) {
  const search_request& request = parent.search.request();
  const std::size_t definitions = request.inner_hits.size();
  const std::size_t count = groups.size() * definitions;
  search_plan shared = parent;
  shared.scope = narrowed(parent.scope, slots);
  shared.find_scope = nullptr;  // If the shards have moved, the parent begins again.
  shared.retries = 0;
  shared.earlier_failures.clear();
  return {
      count, request.max_concurrent_group_searches.value_or(default_concurrent_group_searches),
      [shared = std::move(shared), groups = std::move(groups), definitions](std::size_t place) {
        search_plan plan = shared;
        plan.group = {static_cast<std::uint32_t>(place % definitions), groups[place / definitions]};
        return plan;
      }};
}

}  // namespace troupe
