#include "actors/gateway/router.hpp"

#include <algorithm>

#include "actors/cluster/names.hpp"

namespace troupe {
namespace {

bool is_part(std::string_view segment) {
  return segment.starts_with('{');
}

bool is_more_literal(const router::route& a, const router::route& b) {
  return std::ranges::lexicographical_compare(a.segments, b.segments, {}, is_part, is_part);
}

}  // namespace

void router::add(std::string_view methods, std::string_view paths, endpoint handler,
                 std::initializer_list<std::string_view> parameters) {
  route added{
      split_list(methods, ' '),
      {},
      {"pretty", "human", "error_trace", "filter_path", "format", "source", "source_content_type"},
      handler};
  for (const std::string_view list : parameters) {
    const auto names = split_list(list, ' ');
    added.parameters.insert(added.parameters.end(), names.begin(), names.end());
  }
  for (const std::string_view path : split_list(paths, ' ')) {
    added.segments = split_list(path, '/');
    routes_.resize(std::max(routes_.size(), added.segments.size() + 1));
    auto& peers = routes_[added.segments.size()];
    peers.insert(std::upper_bound(peers.begin(), peers.end(), added, is_more_literal), added);
  }
}

router::match router::find(std::string_view method,
                           const std::vector<std::string>& segments) const {
  match result;
  if (segments.size() >= routes_.size())
    return result;
  const route* first = nullptr;
  for (const route& each : routes_[segments.size()]) {
    if (!std::ranges::equal(
            each.segments, segments,
            [](std::string_view own, std::string_view got) { return is_part(own) || own == got; }))
      continue;
    // `GET /_bulk` is the wrong method for `_bulk`, not a request for an index of that name.
    if (first != nullptr && is_more_literal(*first, each))
      break;
    first = &each;
    if (std::ranges::find(each.methods, method) != each.methods.end())
      return {&each, {}};
    result.allowed_methods.insert(result.allowed_methods.end(), each.methods.begin(),
                                  each.methods.end());
  }
  return result;
}

}  // namespace troupe
