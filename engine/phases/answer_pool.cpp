#include "engine/phases/answer_pool.hpp"

#include "engine/phases/group_survey.hpp"
#include "engine/phases/search_request.hpp"
#include "engine/phases/search_result.hpp"
#include "engine/suggest/suggest.hpp"

namespace troupe {

struct answer_pool::surveyed_groups {
  group_set all;
  /// What a lone shard has counted by itself.
  std::uint64_t counted = 0;
  group_set passed;
  /// `passed`, once the query round has begun.
  std::optional<message<schema::Terms>> told;
};

answer_pool::answer_pool(const search_request& request, const hits_request& wanted,
                         std::size_t batch_size)
    : request_(request), is_whole_search_(&wanted == &request.hits), hits_(wanted, batch_size) {
  if (is_whole_search_ && request.suggest)
    suggestions_ = std::make_unique<suggestion_merger>(*request.suggest);
}

answer_pool::~answer_pool() = default;

void answer_pool::add(schema::GroupsResult::Reader answer) {
  if (!groups_)
    groups_ = std::make_unique<surveyed_groups>();
  groups_->all.add(answer.getAll());
  groups_->counted += answer.getCount();
  groups_->passed.add(answer.getPassed());
}

void answer_pool::add(std::uint32_t slot, schema::QueryResult::Reader answer) {
  hits_.add(slot, answer);
  terminated_early_ = terminated_early_ || answer.getTerminatedEarly();
  if (suggestions_ && answer.hasSuggestions())
    suggestions_->add(slot, answer.getSuggestions());
}

bool answer_pool::needs(const std::optional<sort_cell>& promise) const noexcept {
  return hits_.needs(promise) || request_.aggregations != nullptr ||
         (request_.terminate_after > 0 && !terminated_early_);
}

void answer_pool::advise(schema::QueryRequest::Builder out) {
  if (const auto floor = hits_.score_floor())
    out.setScoreFloor(*floor);
  out.setCountUpTo(hits_.left_to_count());
  if (!groups_ || !request_.pages_through_groups())
    return;
  if (!groups_->told) {
    message_builder<schema::Terms> passed;
    groups_->passed.write(*passed);
    groups_->told = std::move(passed).finish();
  }
  out.setPassedGroups(**groups_->told);
}

merged_hits answer_pool::finish(search_result& result) {
  merged_hits page = std::move(hits_).finish();
  result.reduce_phases = page.reduce_phases;
  result.found.total = page.total;
  result.found.max_score = page.max_score;
  if (!is_whole_search_)
    return page;
  if (request_.counts_groups)
    result.found.total_groups = groups_ ? groups_->all.size() + groups_->counted : 0;
  if (request_.terminate_after > 0)
    result.terminated_early = terminated_early_;
  if (suggestions_)
    result.suggestions = suggestions_->finish(request_.mode.typed_keys);
  return page;
}

}  // namespace troupe
