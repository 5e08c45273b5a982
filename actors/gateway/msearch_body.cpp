#include "actors/gateway/msearch_body.hpp"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "actors/gateway/search_parameters.hpp"
#include "engine/base/split.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_searches = 10'000;

bool is_blank(std::string_view line) noexcept {
  return line.find_first_not_of(" \t\r") == std::string_view::npos;
}

std::string with_commas(const json_value& list) {
  return list.is(json_kind::null) ? "" : absl::StrJoin(list.as_texts(), ",");
}

void read_header_member(const json_value& member, search_call& call) {
  const std::string_view key = member.key();
  if (key == "index" || key == "indices")
    call.indices = with_commas(member);
  else if (key == "routing")
    call.routing = with_commas(member);
  else if (key == "preference")
    call.preference = with_commas(member);
  else if (key == "search_type" || key == "searchType")
    call.options.type = parse_search_type(member.as_text());
  else if (key == "allow_partial_search_results")
    call.options.allow_partial_results = member.as_bool();
  else if (key == "expand_wildcards" || key == "expandWildcards")
    call.index_options.set_expand_wildcards(with_commas(member));
  else if (key == "ignore_unavailable" || key == "ignoreUnavailable")
    call.index_options.ignore_unavailable = member.as_bool();
  else if (key == "allow_no_indices" || key == "allowNoIndices")
    call.index_options.allow_no_indices = member.as_bool();
  else if (key == "request_cache" || key == "requestCache" || key == "ignore_throttled" ||
           key == "ccs_minimize_roundtrips")
    std::ignore = member.as_bool();
  else
    throw error{errors::illegal_argument, "key [{}] is not supported in the metadata section", key};
}

}  // namespace

std::vector<search_call> parse_msearch_body(std::string_view lines, const search_call& defaults,
                                            search_text common) {
  if (!lines.ends_with('\n'))
    throw error{errors::illegal_argument,
                "The msearch request must be terminated by a newline [\n]"};
  // An empty first line is an empty header, unless that leaves a line over.
  if (lines.starts_with('\n') && std::ranges::count(lines, '\n') % 2 == 1)
    lines.remove_prefix(1);

  std::vector<search_call> calls;
  json_document header;
  while (lines.find_first_not_of(" \t\r\n") != std::string_view::npos) {
    if (calls.size() == max_searches)
      throw error{errors::illegal_argument, "an msearch takes at most [{}] searches", max_searches};
    search_call& call = calls.emplace_back(defaults);
    if (const std::string_view line = take_until('\n', lines); !is_blank(line))
      for (const json_value& member : header.parse(line).as_object())
        read_header_member(member, call);
    common.body = take_until('\n', lines);
    if (is_blank(common.body))
      throw validation_failure(fmt::format("search [{}] has a header but no body", calls.size()));
    call.search = parse_search(common);
  }
  if (calls.empty())
    throw validation_failure("no requests added");
  return calls;
}

}  // namespace troupe
