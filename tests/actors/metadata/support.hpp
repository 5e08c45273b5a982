#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "tests/harness/simulated_cluster.hpp"

namespace troupe {

struct planned_request {
  std::size_t node;
  std::string method;
  std::string target;
  std::string body{};
};

/// Sends them all at one moment, and gives their answers in the same order.
inline std::vector<rest_answer> call_at_once(simulated_cluster& cluster,
                                             const std::vector<planned_request>& requests) {
  std::vector<rest_answer> answers(requests.size());
  std::size_t missing = requests.size();
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const planned_request& each = requests[i];
    cluster[each.node].send(each.method, each.target, each.body, [&, i](const rest_answer& answer) {
      answers[i] = answer;
      --missing;
    });
  }
  if (!cluster.time().run_until([&] { return missing == 0; }, std::chrono::minutes{10}))
    throw std::runtime_error{"a request got no answer"};
  return answers;
}

inline bool says(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline long count_keys(const simulated_cluster& cluster, std::string_view prefix) {
  return std::ranges::count_if(cluster.etcd().contents(), [&](const store_entry& entry) {
    return entry.key.starts_with(prefix);
  });
}

/// Runs until the node serves or has ended. Gives why it could not start, or nothing.
inline std::string try_start(simulated_cluster& cluster, simulated_node& node) {
  node.start();
  cluster.time().run_until([&] { return node.is_serving() || !node.is_running(); },
                           std::chrono::minutes{2});
  return node.is_serving() ? "" : node.failure().value().reason();
}

inline void stop_fully(simulated_cluster& cluster, simulated_node& node) {
  node.stop();
  cluster.time().run_until([&] { return !node.is_running(); }, std::chrono::minutes{1});
}

}  // namespace troupe
