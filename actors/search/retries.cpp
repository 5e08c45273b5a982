#include "actors/search/retries.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

namespace troupe {
namespace {

/// Before the first attempt and before each retry: 1.5 s in all.
constexpr std::array pause_millis{0, 0, 20, 80, 200, 400, 800};
constexpr std::size_t max_retries = pause_millis.size() - 1;
constexpr std::size_t max_retries_if_tolerable = 2;

}  // namespace

std::optional<search_plan> plan_retry(const search_plan& failed,
                                      const std::vector<shard_failure>& failures,
                                      bool are_tolerable,
                                      std::chrono::steady_clock::time_point now) {
  const bool reads_hold = failed.hold && !failed.hold->opens();
  if (reads_hold && failed.hold->is_scroll())
    return std::nullopt;  // Some shards may have moved past the page.
  const auto is_curable = [&failed, reads_hold](const shard_failure& failure) {
    if (reads_hold && failure.cause.is(errors::context_missing))
      return false;
    return failure.cure == remedy::other_copy ||
           (failure.cure == remedy::time && failed.find_scope != nullptr);
  };
  const auto is_fatal = [&](const shard_failure& failure) {
    return !are_tolerable && !failure.is_excused && !is_curable(failure);
  };
  if (std::ranges::none_of(failures, is_curable) || std::ranges::any_of(failures, is_fatal) ||
      failed.retries >= (are_tolerable ? max_retries_if_tolerable : max_retries) ||
      (failed.deadline && now + pause_before_retry(failed.retries + 1) >= *failed.deadline))
    return std::nullopt;

  search_plan next = failed;
  ++next.retries;
  next.earlier_failures.insert(next.earlier_failures.end(), failures.begin(), failures.end());
  if (!next.group)
    next.statistics.reset();
  return next;
}

std::chrono::milliseconds pause_before_retry(std::uint32_t retries) {
  return std::chrono::milliseconds{pause_millis.at(retries)};
}

scope_ptr avoiding(scope_ptr scope, const std::vector<shard_failure>& failures) {
  if (failures.empty())
    return scope;
  std::set<std::tuple<std::string_view, std::uint32_t, std::string_view>> failed;
  for (const shard_failure& failure : failures)
    failed.emplace(failure.index, failure.shard, failure.node);
  auto ordered = std::make_shared<search_scope>(*scope);
  for (search_scope::shard& shard : ordered->shards)
    std::stable_partition(shard.copies.begin(), shard.copies.end(), [&](std::uint32_t node) {
      return !failed.contains(
          {scope->indices[shard.index].name, shard.number, scope->nodes[node].id});
    });
  return ordered;
}

}  // namespace troupe
