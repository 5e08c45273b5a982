#include "engine/phases/search_request.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <limits>

#include "engine/aggregate/aggregate.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"
#include "engine/base/units.hpp"
#include "engine/phases/request_checks.hpp"
#include "engine/phases/top_hits/top_hits.hpp"
#include "engine/query/query_parser.hpp"
#include "engine/query/query_reader.hpp"
#include "engine/search/ranking.hpp"
#include "engine/suggest/suggest.hpp"

namespace troupe {
namespace {

using namespace std::string_view_literals;

/// Keys that Elasticsearch knows and Troupe does not implement.
constexpr std::array unsupported_keys{
    "ext"sv, "knn"sv, "rank"sv, "retriever"sv, "runtime_mappings"sv, "sub_searches"sv};

/// Lets an unsupported member pass if it is empty, and so cannot change the answer.
void skip_or_refuse(const json_value& member) {
  if (std::ranges::find(unsupported_keys, member.key()) == unsupported_keys.end() ||
      member.is_scalar())
    refuse_key(member);
  if (!member.empty())
    throw error{errors::illegal_argument, "[{}] is not supported yet", member.key()};
}

[[noreturn]] void refuse_member(std::string_view object, const json_value& member) {
  throw error{errors::malformed_json, "[{}] unknown field [{}]", object, member.key()};
}

std::optional<std::uint64_t> read_total_limit(const json_value& member) {
  if (expect_scalar(member).text() == "true")
    return ranking::count_all;
  const std::int64_t limit = member.text() == "false" ? -1 : member.as_integer();
  if (limit < -1)
    throw error{errors::illegal_argument,
                "[track_total_hits] parameter must be positive or equals to -1, got {}", limit};
  if (limit == -1)
    return std::nullopt;
  return limit >= std::numeric_limits<std::int32_t>::max() ? ranking::count_all
                                                           : static_cast<std::uint64_t>(limit);
}

const json_value* read_search_after(const json_value& member) {
  if (expect(json_kind::array, member).empty())
    throw error{errors::illegal_argument, "Values must contains at least one value."};
  for (const json_value& value : member)
    if (!value.is_scalar())
      throw error{errors::parsing,
                  "Expected [VALUE_STRING] or [VALUE_NUMBER] or [VALUE_BOOLEAN] or [VALUE_NULL] "
                  "but found [{}] inside search_after.",
                  value.token_name()};
  return &member;
}

std::uint32_t read_terminate_after(const json_value& member) {
  if (expect_scalar(member).as_integer() < 0)
    throw error{errors::illegal_argument, "terminateAfter must be > 0"};
  return read_count(member);
}

std::optional<std::chrono::nanoseconds> read_timeout(const json_value& member) {
  const auto timeout = parse_duration(expect_scalar(member).text(), member.key());
  return timeout.count() > 0 ? std::optional{timeout} : std::nullopt;
}

index_boost read_index_boost(const json_value& member) {
  const auto boost = static_cast<float>(member.as_double());
  if (!std::isfinite(boost) || boost < 0)
    throw error{errors::illegal_argument, "boost must be a positive float, got {}", member.text()};
  return {member.key(), boost};
}

/// From `[{"logs":2}]`, or the older `{"logs":2}`.
std::vector<index_boost> read_index_boosts(const json_value& section) {
  if (section.is_scalar())
    refuse_key(section);
  std::vector<index_boost> boosts;
  for (const json_value& entry : section) {
    if (section.is(json_kind::array) && (!entry.is(json_kind::object) || entry.size() != 1))
      throw error{errors::parsing,
                  "Expected an object with one index in [indices_boost] but found [{}]",
                  entry.raw()};
    boosts.push_back(read_index_boost(section.is(json_kind::array) ? *entry.begin() : entry));
  }
  return boosts;
}

point_in_time_request read_point_in_time(const json_value& section) {
  point_in_time_request point;
  for (const json_value& member : expect(json_kind::object, section)) {
    if (member.key() == "id")
      point.id = member.as_text();
    else if (member.key() == "keep_alive")
      point.keep_alive = parse_duration(member.as_text(), member.key());
    else
      refuse_member("pit", member);
  }
  if (point.id.empty())
    throw error{errors::illegal_argument, "point in time id is not provided"};
  return point;
}

class request_parser {
public:
  request_parser(search_request& request, std::vector<document_reference>& references)
      : request_(request), references_(references), common_(request.hits, &references) {}

  void read(const json_value& object) {
    if (!object.is(json_kind::object))
      throw error{errors::parsing, "Expected [START_OBJECT] but found [{}]", object.token_name()};
    for (const json_value& member : object)
      if (!read_matching(member) && !common_.read(member) && !read_paging(member))
        read_other(member);
  }

  void finish() {
    hits_request& hits = request_.hits;
    if (request_.point_in_time)
      break_ties(hits);
    common_.finish();
    // A sort by score alone shows no `sort`, but groups can be paged by their `_score`.
    if (hits.sort.empty() && hits.search_after != nullptr && !hits.collapse_field.empty())
      hits.sort.push_back({.by = sort_key::source::score, .descending = true});
    for (const rescore_request& stage : request_.rescore)
      checked(*stage.rescore_query);
  }

private:
  // These two are false if the member is not one of theirs.

  bool read_matching(const json_value& member) {
    const std::string_view key = member.key();
    if (key == "query")
      request_.query = checked(expect(json_kind::object, member));
    else if (key == "post_filter")
      request_.post_filter = checked(expect(json_kind::object, member));
    else if (key == "min_score")
      request_.min_score = static_cast<float>(expect_scalar(member).as_double());
    else if (key == "terminate_after")
      request_.terminate_after = read_terminate_after(member);
    else if (key == "rescore")
      request_.rescore = parse_rescore(member);
    else if (key == "indices_boost")
      request_.index_boosts = read_index_boosts(member);
    else
      return false;
    return true;
  }

  bool read_paging(const json_value& member) {
    const std::string_view key = member.key();
    if (key == "track_total_hits")
      request_.hits.total_limit = read_total_limit(member);
    else if (key == "search_after")
      request_.hits.search_after = read_search_after(member);
    else if (key == "collapse")
      read_collapse(member);
    else if (key == "pit")
      request_.point_in_time = read_point_in_time(member);
    else if (key == "slice")
      request_.slice = parse_slice(expect(json_kind::object, member));
    else
      return false;
    return true;
  }

  void read_other(const json_value& member) {
    const std::string_view key = member.key();
    if (key == "suggest")
      request_.suggest = parse_suggest(expect(json_kind::object, member));
    else if (key == "aggs" || key == "aggregations")
      request_.aggregations = aggregate::parse_aggregations(expect(json_kind::object, member),
                                                            references_, aggregate::read_top_hits);
    else if (key == "timeout")
      request_.timeout = read_timeout(member);
    else if (key == "profile")
      request_.is_profiled = expect_scalar(member).as_bool();
    else if (key == "stats")
      expect(json_kind::array, member);  // Labels for statistics, which leave the answer alone.
    else
      skip_or_refuse(member);
  }

  void read_collapse(const json_value& collapse) {
    for (const json_value& member : expect(json_kind::object, collapse))
      read_collapse_option(member);
    if (request_.hits.collapse_field.empty())
      throw error{errors::illegal_argument, "[collapse] needs a [field]"};
  }

  void read_collapse_option(const json_value& member) {
    const std::string_view key = member.key();
    if (key == "field") {
      request_.hits.collapse_field = member.as_text();
    } else if (key == "inner_hits" && member.is(json_kind::array)) {
      for (const json_value& definition : member)
        add_inner_hits(definition);
    } else if (key == "inner_hits") {
      add_inner_hits(member);
    } else if (key == "total_groups") {
      request_.counts_groups = member.as_bool();
    } else if (key == "max_concurrent_group_searches") {
      if (member.as_integer() <= 0)
        throw error{errors::illegal_argument, "[max_concurrent_group_searches] must be positive"};
      request_.max_concurrent_group_searches = read_count(member);
    } else {
      refuse_member("collapse", member);
    }
  }

  void add_inner_hits(const json_value& definition) {
    inner_hits_request inner = parse_inner_hits(definition, &references_);
    if (inner.name.empty())
      throw error{
          errors::illegal_argument,
          "inner_hits must have a [name]; set the [name] field in the inner_hits definition"};
    if (request_.mode.total_as_integer)
      inner.hits.total_limit = ranking::count_all;
    std::erase_if(request_.inner_hits, [&](const auto& other) { return other.name == inner.name; });
    if (request_.inner_hits.size() == search_request::max_inner_hits_definitions)
      throw error{errors::illegal_argument, "[collapse] takes at most [{}] [inner_hits]",
                  search_request::max_inner_hits_definitions};
    request_.inner_hits.push_back(std::move(inner));
  }

  /// Ends a sort with `_shard_doc`, unless the client pages by values that lack it.
  static void break_ties(hits_request& hits) {
    if (!hits.sort.empty() && !hits.sort.back().is_shard_doc &&
        (hits.search_after == nullptr || hits.search_after->size() == hits.sort.size() + 1))
      hits.sort.push_back({.by = sort_key::source::doc, .is_shard_doc = true});
  }

  /// As `check_query`, but also for the `inner_hits` of the `nested` queries in `clause`.
  const json_value* checked(const json_value& clause) {
    const query_context context;
    query_reader reader{nullptr, context};
    static_cast<void>(reader.read(clause));
    std::ranges::move(reader.references(), std::back_inserter(references_));
    check_nested_hits(reader.extras());
    return &clause;
  }

  void check_nested_hits(const query_extras& extras) {
    for (const nested_inner_hits& asked : extras.inner_hits) {
      static_cast<void>(parse_inner_hits(*asked.definition, &references_));
      check_nested_hits(asked.extras);
    }
  }

  search_request& request_;
  std::vector<document_reference>& references_;
  hits_parser common_;
};

}  // namespace

search_request parse_search_request(const json_value* body, const json_value* overrides,
                                    search_mode mode, std::vector<document_reference>& references) {
  search_request request{.mode = mode};
  if (mode.total_as_integer || mode.is_scroll)
    request.hits.total_limit = ranking::count_all;
  request_parser parser{request, references};
  for (const json_value* object : {body, overrides})
    if (object != nullptr)
      parser.read(*object);
  parser.finish();
  check_consistent(request);
  return request;
}

}  // namespace troupe
