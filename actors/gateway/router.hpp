#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "actors/gateway/request.hpp"
#include "actors/gateway/responder.hpp"
#include "actors/gateway/services.hpp"

namespace troupe {

/// Runs on an event loop, so it hands anything slow to an actor or a job. What it throws becomes
/// the answer.
using endpoint = void (*)(const services& node, const request& in, const responder& out);

/// For `router::add`: the parameters that `request::index_options` reads.
inline constexpr std::string_view index_option_parameters =
    "ignore_unavailable allow_no_indices expand_wildcards ignore_throttled";

/// Finds a request's endpoint.
class router {
public:
  struct route {
    std::vector<std::string_view> methods;
    std::vector<std::string_view> segments;
    std::vector<std::string_view> parameters;
    endpoint handler;
  };

  /// Every string must be a literal, and is a list with spaces between its items:
  ///
  ///   routes.add("GET POST", "/_count /{index}/_count", count, {index_option_parameters, "q"});
  ///
  /// A literal segment wins over a `{part}`. Any query parameter but `parameters` and those of all
  /// endpoints (`pretty`, `human`, `error_trace`, `filter_path`, `format`, `source`,
  /// `source_content_type`) gets a 400 before `handler` is called.
  void add(std::string_view methods, std::string_view paths, endpoint handler,
           std::initializer_list<std::string_view> parameters = {});

  struct match {
    /// Null if there is none.
    const route* found = nullptr;
    /// If there is none: the methods that the path does have.
    std::vector<std::string_view> allowed_methods;
  };
  [[nodiscard]] match find(std::string_view method, const std::vector<std::string>& segments) const;

private:
  /// By number of segments, the more literal first.
  std::vector<std::vector<route>> routes_;
};

}  // namespace troupe
