#include "engine/phases/search_request.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "engine/base/error.hpp"
#include "engine/base/units.hpp"
#include "engine/query/query_parser.hpp"
#include "engine/search/ranking.hpp"

namespace troupe {
namespace {

using namespace std::string_view_literals;

/// Keys that Elasticsearch knows and Troupe does not implement.
constexpr std::array unsupported_keys{"aggregations"sv,
                                      "aggs"sv,
                                      "docvalue_fields"sv,
                                      "explain"sv,
                                      "ext"sv,
                                      "fields"sv,
                                      "highlight"sv,
                                      "indices_boost"sv,
                                      "knn"sv,
                                      "min_score"sv,
                                      "pit"sv,
                                      "post_filter"sv,
                                      "profile"sv,
                                      "rank"sv,
                                      "rescore"sv,
                                      "retriever"sv,
                                      "runtime_mappings"sv,
                                      "script_fields"sv,
                                      "slice"sv,
                                      "sub_searches"sv,
                                      "suggest"sv,
                                      "terminate_after"sv};

/// Whether the member is `false`, empty or a limit of none, and so cannot change the answer.
bool asks_for_nothing(const json_value& member) {
  if (!member.is_scalar())
    return member.empty();
  return member.text() == "false" || (member.key() == "terminate_after" && member.text() == "0");
}

/// False if the key is not one of `unsupported_keys`.
bool skip_or_refuse_unsupported(const json_value& member) {
  if (std::ranges::find(unsupported_keys, member.key()) == unsupported_keys.end())
    return false;
  if (!asks_for_nothing(member))
    throw error{errors::illegal_argument, "[{}] is not supported yet", member.key()};
  return true;
}

[[noreturn]] void refuse_key(const json_value& member) {
  throw error{errors::parsing, "Unknown key for a {} in [{}].", member.token_name(), member.key()};
}

const json_value& expect(json_kind kind, const json_value& member) {
  if (!member.is(kind))
    refuse_key(member);
  return member;
}

const json_value& expect_scalar(const json_value& member) {
  if (!member.is_scalar() || member.is(json_kind::null))
    refuse_key(member);
  return member;
}

std::uint32_t read_count(const json_value& member) {
  const std::int64_t count = expect_scalar(member).as_integer();
  if (count < 0)
    throw error{errors::illegal_argument, "[{}] parameter cannot be negative, found [{}]",
                member.key(), count};
  if (count > std::numeric_limits<std::int32_t>::max())
    throw error{errors::illegal_argument, "[{}] is out of range for an integer, found [{}]",
                member.key(), count};
  return static_cast<std::uint32_t>(count);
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

/// Reads the members that a search and its inner hits have in common.
class hits_parser {
public:
  explicit hits_parser(hits_request& hits) : hits_(hits) {}

  /// False if the member is not one of those.
  bool read(const json_value& member) {
    const std::string_view key = member.key();
    if (key == "from")
      hits_.from = read_count(member);
    else if (key == "size")
      hits_.size = read_count(member);
    else if (key == "sort")
      parse_sort(member, hits_.sort);
    else if (key == "track_scores")
      hits_.track_scores = expect_scalar(member).as_bool();
    else if (key == "version")
      hits_.fetch.version = expect_scalar(member).as_bool();
    else if (key == "seq_no_primary_term")
      hits_.fetch.seq_no_primary_term = expect_scalar(member).as_bool();
    else if (key == "_source")
      source_ = source_filter::from_json(member);
    else if (key == "stored_fields")
      stored_fields_ = (member.is(json_kind::array) ? member : expect_scalar(member)).as_texts();
    else
      return skip_or_refuse_unsupported(member);
    return true;
  }

  /// Settles what depends on several members.
  void finish() {
    if (hits_.sort.size() == 1 && hits_.sort[0].by == sort_key::source::score &&
        hits_.sort[0].descending)
      hits_.sort.clear();
    if (stored_fields_)
      choose_stored_fields(std::move(*stored_fields_));
    if (source_)
      hits_.fetch.source = std::move(*source_);
  }

private:
  void choose_stored_fields(std::vector<std::string> names) {
    hits_.fetch.source.enabled = std::erase(names, "_source") > 0;
    if (std::erase(names, "_none_") > 0) {
      if (!names.empty() || hits_.fetch.source.enabled)
        throw error{errors::illegal_argument, "cannot combine _none_ with other fields"};
      if (source_ && source_->enabled)
        throw validation_failure("[stored_fields] cannot be disabled if [_source] is requested");
      hits_.fetch.identity = false;
    }
    hits_.fetch.stored_fields = std::move(names);
  }

  hits_request& hits_;
  std::optional<source_filter> source_;
  std::optional<std::vector<std::string>> stored_fields_;
};

[[noreturn]] void refuse_member(std::string_view object, const json_value& member) {
  throw error{errors::malformed_json, "[{}] unknown field [{}]", object, member.key()};
}

std::string_view read_collapse_field(const json_value& collapse) {
  const json_value* field = collapse.find("field");
  if (field == nullptr || field->as_text().empty())
    throw error{errors::illegal_argument, "[collapse] needs a [field]"};
  return field->text();
}

inner_hits_request read_inner_hits(const json_value& definition, bool total_as_integer) {
  inner_hits_request inner{.name = {}, .hits = {.size = 3}};
  if (total_as_integer)
    inner.hits.total_limit = ranking::count_all;
  hits_parser common{inner.hits};
  for (const json_value& member : definition.as_object()) {
    if (member.key() == "name") {
      inner.name = member.as_text();
    } else if (member.key() == "collapse") {
      if (member.as_object().size() > 1)
        throw error{errors::parsing, "Invalid token in the inner collapse"};
      inner.hits.collapse_field = read_collapse_field(member);
    } else if (member.key() != "ignore_unmapped" && !common.read(member)) {
      refuse_member("inner_hits", member);
    }
  }
  common.finish();
  if (inner.name.empty())
    throw error{errors::illegal_argument,
                "inner_hits must have a [name]; set the [name] field in the inner_hits definition"};
  return inner;
}

void add_inner_hits(const json_value& definition, search_request& request) {
  inner_hits_request inner = read_inner_hits(definition, request.total_as_integer);
  std::erase_if(request.inner_hits, [&](const auto& other) { return other.name == inner.name; });
  if (request.inner_hits.size() == search_request::max_inner_hits_definitions)
    throw error{errors::illegal_argument, "[collapse] takes at most [{}] [inner_hits]",
                search_request::max_inner_hits_definitions};
  request.inner_hits.push_back(std::move(inner));
}

void read_collapse(const json_value& collapse, search_request& request) {
  for (const json_value& member : expect(json_kind::object, collapse)) {
    if (member.key() == "inner_hits" && member.is(json_kind::array)) {
      for (const json_value& definition : member)
        add_inner_hits(definition, request);
    } else if (member.key() == "inner_hits") {
      add_inner_hits(member, request);
    } else if (member.key() == "max_concurrent_group_searches") {
      if (member.as_integer() <= 0)
        throw error{errors::illegal_argument, "[max_concurrent_group_searches] must be positive"};
      request.max_concurrent_group_searches = read_count(member);
    } else if (member.key() != "field") {
      refuse_member("collapse", member);
    }
  }
  request.hits.collapse_field = read_collapse_field(collapse);
}

void read_member(const json_value& member, search_request& request, hits_parser& common) {
  const std::string_view key = member.key();
  if (key == "query") {
    check_query(expect(json_kind::object, member));
    request.query = &member;
  } else if (key == "track_total_hits") {
    request.hits.total_limit = read_total_limit(member);
  } else if (key == "search_after") {
    request.hits.search_after = read_search_after(member);
  } else if (key == "collapse") {
    read_collapse(member, request);
  } else if (key == "timeout") {
    const auto timeout = parse_duration(expect_scalar(member).text(), key);
    request.timeout = timeout.count() > 0 ? std::optional{timeout} : std::nullopt;
  } else if (key == "stats") {
    expect(json_kind::array, member);  // Labels for statistics, which leave the answer alone.
  } else if (!common.read(member)) {
    refuse_key(member);
  }
}

void validate(const search_request& request) {
  const hits_request& hits = request.hits;
  if (request.total_as_integer && hits.total_limit && hits.total_limit != ranking::count_all)
    throw error{errors::illegal_argument,
                "[rest_total_hits_as_int] cannot be used if the tracking of total hits is not "
                "accurate, got {}",
                *hits.total_limit};
  if (hits.search_after == nullptr)
    return;
  if (hits.from > 0)
    throw validation_failure("[from] parameter must be set to 0 when [search_after] is used");
  // Under any other sort, one shard cannot know that a group was on an earlier page by another's.
  if (!hits.collapse_field.empty() &&
      (hits.sort.size() != 1 || hits.sort[0].field != hits.collapse_field))
    throw error{errors::illegal_argument,
                "Cannot use [collapse] in conjunction with [search_after] unless the search is "
                "sorted on the same field. Multiple sort fields are not allowed."};
}

}  // namespace

search_request parse_search_request(const json_value* body, const json_value* overrides,
                                    bool total_as_integer) {
  search_request request{.total_as_integer = total_as_integer};
  if (total_as_integer)
    request.hits.total_limit = ranking::count_all;
  hits_parser common{request.hits};
  for (const json_value* object : {body, overrides}) {
    if (object == nullptr)
      continue;
    if (!object->is(json_kind::object))
      throw error{errors::parsing, "Expected [START_OBJECT] but found [{}]", object->token_name()};
    for (const json_value& member : *object)
      read_member(member, request, common);
  }
  common.finish();
  validate(request);
  return request;
}

}  // namespace troupe
