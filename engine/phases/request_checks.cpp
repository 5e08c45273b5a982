#include "engine/phases/request_checks.hpp"

#include <algorithm>

#include "engine/base/error.hpp"
#include "engine/base/settings.hpp"
#include "engine/phases/search_request.hpp"

namespace troupe {
namespace {

constexpr std::int64_t default_max_window = 10'000;
constexpr std::int64_t default_max_slices = 1024;

void refuse_if(bool is_invalid, std::string_view why) {
  if (is_invalid)
    throw validation_failure(why);
}

bool sorts_by_shard_doc(const hits_request& hits) {
  return std::ranges::any_of(hits.sort, &sort_request::is_shard_doc);
}

void check_scroll(const search_request& request) {
  const hits_request& hits = request.hits;
  refuse_if(hits.total_limit != ranking::count_all,
            "disabling [track_total_hits] is not allowed in a scroll context");
  refuse_if(hits.from > 0, "using [from] is not allowed in a scroll context");
  refuse_if(hits.size == 0, "[size] cannot be [0] in a scroll context");
  refuse_if(!request.rescore.empty(), "using [rescore] is not allowed in a scroll context");
  refuse_if(hits.search_after != nullptr, "[search_after] cannot be used in a scroll context");
  refuse_if(!hits.collapse_field.empty(), "cannot use `collapse` in a scroll context");
  refuse_if(request.point_in_time.has_value(),
            "using [point in time] is not allowed in a scroll context");
}

void check_window(const search_request& request, const hits_request& wanted,
                  const settings& index) {
  const std::int64_t limit = index.integer("index.max_result_window", default_max_window);
  if (wanted.from + wanted.size <= limit)
    return;
  if (request.mode.is_scroll)
    throw error{errors::illegal_argument,
                "Batch size is too large, size must be less than or equal to: [{}] but was [{}]. "
                "Scroll batch sizes cost as much memory as result windows so they are controlled "
                "by the [index.max_result_window] index level setting.",
                limit, wanted.size};
  throw error{errors::illegal_argument,
              "Result window is too large, from + size must be less than or equal to: [{}] but "
              "was [{}]. See the scroll api for a more efficient way to request large data sets. "
              "This limit can be set by changing the [index.max_result_window] index level "
              "setting.",
              limit, wanted.from + wanted.size};
}

void check_rescore_window(const search_request& request, const settings& index) {
  const std::int64_t limit = index.integer("index.max_rescore_window", default_max_window);
  if (const std::uint32_t window = widest_window(request.rescore); window > limit)
    throw error{errors::illegal_argument,
                "Rescore window [{}] is too large. It must be less than [{}]. This prevents "
                "allocating massive heaps for storing the results to be rescored. This limit can "
                "be set by changing the [index.max_rescore_window] index level setting.",
                window, limit};
}

void check_slice_count(std::uint32_t count, bool is_scroll, const settings& index) {
  const std::string_view key =
      is_scroll ? "index.max_slices_per_scroll" : "index.max_slices_per_pit";
  if (const std::int64_t limit = index.integer(key, default_max_slices); count > limit)
    throw error{errors::illegal_argument,
                "The number of slices [{}] is too large. It must be less than [{}]. This limit can "
                "be set by changing the [{}] index level setting.",
                count, limit, key};
}

}  // namespace

void check_consistent(const search_request& request) {
  const hits_request& hits = request.hits;
  if (request.mode.total_as_integer && hits.total_limit && hits.total_limit != ranking::count_all)
    throw error{errors::illegal_argument,
                "[rest_total_hits_as_int] cannot be used if the tracking of total hits is not "
                "accurate, got {}",
                *hits.total_limit};
  if (request.mode.is_scroll)
    check_scroll(request);
  refuse_if(hits.search_after != nullptr && hits.from > 0,
            "[from] parameter must be set to 0 when [search_after] is used");
  refuse_if(request.slice && !request.mode.is_scroll && !request.point_in_time,
            "[slice] can only be used with [scroll] or [point-in-time] requests");
  const bool has_shard_doc =
      sorts_by_shard_doc(hits) ||
      std::ranges::any_of(request.inner_hits, sorts_by_shard_doc, &inner_hits_request::hits);
  refuse_if(has_shard_doc && !request.point_in_time,
            "[_shard_doc] sort field cannot be used without [point in time]");
  if (!request.rescore.empty() && !hits.sort.empty())
    throw error{errors::illegal_argument,
                "Cannot use [sort] option in conjunction with [rescore]."};
}

void check_index_limits(const search_request& request, const hits_request& wanted,
                        const settings& index) {
  check_window(request, wanted, index);
  if (!request.rescore.empty())
    check_rescore_window(request, index);
  if (request.slice)
    check_slice_count(request.slice->count, request.mode.is_scroll, index);
}

}  // namespace troupe
