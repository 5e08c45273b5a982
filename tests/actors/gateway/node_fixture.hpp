#pragma once

#include <string>
#include <string_view>

#include "actors/cli/node.hpp"
#include "tests/actors/stepped_system.hpp"

namespace troupe {

/// A whole node, reached through its REST API.
struct node_fixture : stepped_system {
  node_fixture() {
    complete<done>([this](auto next) { running.start(next); }).value();
  }
  ~node_fixture() {
    complete<done>([this](auto next) { running.stop(next); });
  }

  awaited<http_response> begin(http_request incoming) {
    awaited<http_response> answer;
    running.api().handle(std::move(incoming), answer.next());
    settle();
    return answer;
  }

  static http_request make(std::string method, std::string target, std::string body = "") {
    return {
        std::move(method), std::move(target), "application/json", "", "", "", std::move(body), {}};
  }

  http_response call(http_request incoming) { return begin(std::move(incoming)).result().value(); }
  http_response call(std::string method, std::string target, std::string body = "") {
    return call(make(std::move(method), std::move(target), std::move(body)));
  }

  node running{context, {}};
};

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace troupe
