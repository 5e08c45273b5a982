#include "actors/search/expansion.hpp"

namespace troupe {
namespace {

constexpr std::uint32_t default_concurrent_group_searches = 8;

std::shared_ptr<const search_scope> narrowed(const std::shared_ptr<const search_scope>& scope,
                                             std::span<const std::uint32_t> slots) {
  if (slots.size() == scope->shards.size())
    return scope;
  auto part = std::make_shared<search_scope>(search_scope{scope->nodes, scope->indices, {}});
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
  return {
      count, request.max_concurrent_group_searches.value_or(default_concurrent_group_searches),
      [shared = std::move(shared), groups = std::move(groups), definitions](std::size_t place) {
        search_plan plan = shared;
        plan.group = {static_cast<std::uint32_t>(place % definitions), groups[place / definitions]};
        return plan;
      }};
}

void write_group(schema::Target::Group::Builder out, const collapsed_group& group) {
  out.setDefinition(group.definition);
  out.setMissing(!group.value);
  if (group.value)
    out.setValue(as_data(*group.value));
}

}  // namespace troupe
