#include "engine/phases/shard_query.hpp"

#include "engine/phases/collapse.hpp"
#include "engine/phases/index_queries.hpp"
#include "engine/phases/search_request.hpp"

namespace troupe {
namespace {

query narrowed(query wanted, std::optional<query> filter) {
  if (!filter)
    return wanted;
  bool_query both;
  both.must.push_back(std::move(wanted));
  both.filter.push_back(std::move(*filter));
  return {std::move(both)};
}

query query_for_group(const search_request& request, const index_queries& queries,
                      schema::Target::Group::Reader group) {
  query wanted = narrowed(queries.wanted, queries.alias_filter);
  if (request.query == nullptr)
    wanted.boost = 0;  // The group's filter is then the whole query, and filters do not score.
  return within_group(collapse_field(*queries.fields, request.hits.collapse_field), group,
                      std::move(wanted));
}

query within_scope(query wanted, const search_request& request, const index_queries& queries,
                   schema::Target::Reader target) {
  wanted = narrowed(std::move(wanted), queries.alias_filter);
  if (request.slice)
    wanted = narrowed(
        std::move(wanted),
        slice_filter(*request.slice, {*queries.fields, target.getContext().getSlot(),
                                      target.getShardCount(), request.point_in_time.has_value()}));
  return wanted;
}

}  // namespace

searcher make_searcher(const view& documents, const search_request& request,
                       const index_queries& queries, schema::Target::Reader target) {
  if (target.hasGroup())
    return {documents,
            query_for_group(request, queries, target.getGroup()),
            {.post_filter = queries.post_filter}};
  query wanted = queries.wanted;
  wanted.boost *= target.getBoost();
  return {
      documents,
      within_scope(std::move(wanted), request, queries, target),
      {queries.post_filter, request.min_score, request.terminate_after, target.getIsProfiled()}};
}

query whole_scope(const search_request& request, const index_queries& queries,
                  schema::Target::Reader target) {
  return within_scope({match_all_query{}}, request, queries, target);
}

}  // namespace troupe
