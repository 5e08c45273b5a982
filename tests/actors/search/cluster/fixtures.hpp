#pragma once

#include <fmt/core.h>

#include <boost/json/serialize.hpp>
#include <boost/test/unit_test.hpp>
#include <memory>
#include <optional>
#include <string>

#include "tests/harness/simulated_cluster.hpp"

namespace troupe {

using namespace std::chrono_literals;

/// Creates an index of the documents numbered `first` to `end`, which is never refreshed unasked.
inline void plant(simulated_cluster& cluster, std::string_view index, int shards, int replicas,
                  int first = 0, int end = 30) {
  const std::string definition = fmt::format(
      R"({{"settings":{{"number_of_shards":{},"number_of_replicas":{},"refresh_interval":-1}},
      "mappings":{{"properties":{{"n":{{"type":"long"}},"text":{{"type":"text"}},
      "kind":{{"type":"keyword","store":true}}}}}}}})",
      shards, replicas);
  BOOST_REQUIRE(cluster.any().call("PUT", fmt::format("/{}", index), definition).ok());
  BOOST_REQUIRE(cluster.await_health("green"));
  std::string lines;
  for (int n = first; n < end; ++n)
    lines +=
        fmt::format(R"({{"index":{{"_id":"{0}"}}}}{3}{{"n":{0},"text":"{1}","kind":"k{2}"}}{3})", n,
                    n % 5 == 0 || n > 24 ? "oak elm" : "elm", n % 4, '\n');
  BOOST_REQUIRE(
      cluster.any().call("POST", fmt::format("/{}/_bulk?refresh", index), lines).at("/errors") ==
      false);
}

/// Health alone may be green before anyone has noticed a restart.
inline void heal_fully(simulated_cluster& cluster) {
  cluster.heal();
  BOOST_REQUIRE(cluster.await_members());
  BOOST_REQUIRE(cluster.await_health("green"));
}

/// Three nodes with data, and one without.
struct four_nodes {
  four_nodes() { BOOST_REQUIRE(cluster.await_members()); }
  ~four_nodes() {
    for (const std::string& problem : cluster.time().problems())
      BOOST_ERROR(problem);
  }

  simulated_cluster cluster;
  simulated_node& front = cluster.add_node({.holds_data = false});
};

/// Sends a request, calls `meanwhile` after `delay`, and waits for the answer.
template <class Meanwhile>
rest_answer interrupted(simulated_cluster& cluster, simulated_node& node, std::string target,
                        std::string body, virtual_time delay, Meanwhile meanwhile) {
  const auto heard = std::make_shared<std::optional<rest_answer>>();
  node.send("POST", std::move(target), std::move(body),
            [heard](const rest_answer& answer) { *heard = answer; });
  cluster.run_for(delay);
  meanwhile();
  BOOST_REQUIRE(cluster.time().run_until([&] { return heard->has_value(); }, 1min));
  return **heard;
}

inline std::string text_at(const rest_answer& answer, std::string_view pointer) {
  return boost::json::serialize(answer.at(pointer));
}

inline bool mentions(const rest_answer& answer, std::string_view part) {
  return answer.body.find(part) != std::string::npos;
}

}  // namespace troupe
