#include "actors/search/paging/hold_call.hpp"

#include <algorithm>

#include "actors/search/paging/hold_id.hpp"
#include "engine/base/units.hpp"
#include "engine/phases/search_request.hpp"

namespace troupe {
namespace {

void check_names_no_shards(const search_call& call) {
  if (!call.indices.empty())
    throw validation_failure(
        "[indices] cannot be used with point in time. Do not specify any index with point in "
        "time.");
  if (const resolve_options& options = call.index_options;
      options.ignore_unavailable || !options.allow_no_indices || !options.expand_open ||
      options.expand_closed || options.expand_hidden)
    throw validation_failure("[indicesOptions] cannot be used with point in time");
  if (!call.routing.empty())
    throw validation_failure("[routing] cannot be used with point in time");
  if (!call.preference.empty())
    throw validation_failure("[preference] cannot be used with point in time");
}

}  // namespace

void settle_hold(search_call& call, const settings& cluster) {
  if (const auto& point = call.search.request().point_in_time) {
    check_names_no_shards(call);
    call.hold = {schema::HoldKind::POINT_IN_TIME, point->keep_alive, std::string{point->id}};
  }
  if (!call.hold)
    return;
  view_hold& hold = *call.hold;
  if (const auto longest = longest_keep_alive(cluster); hold.keep_alive > longest)
    throw error{errors::illegal_argument,
                "Keep alive for request ({}) is too large. It must be less than ({}). This limit "
                "can be set by changing the [search.max_keep_alive] cluster level setting.",
                format_duration(hold.keep_alive), format_duration(longest)};
  if (!hold.opens())
    hold.token = as_view(read_hold_id(hold.id, hold.kind)->getToken());
  else if (hold.keep_alive.count() <= 0)
    hold.keep_alive = cluster.duration("search.default_keep_alive", std::chrono::minutes{5});
  hold.keep_alive = std::max(hold.keep_alive, {});
}

}  // namespace troupe
