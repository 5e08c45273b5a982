#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace troupe {

class simulated_cluster;

/// How much a run put to the test.
struct run_tally {
  std::uint64_t faults = 0;
  std::uint64_t acknowledged_writes = 0;
  std::uint64_t doubtful_writes = 0;
  std::uint64_t reads = 0;
  std::chrono::nanoseconds time{};

  run_tally& operator+=(const run_tally& more);
};

struct run_report {
  /// The cluster and the kind of run that the seed chose, in words.
  std::string setting;
  /// Empty if it passed.
  std::vector<std::string> problems;
  run_tally tally;
  std::uint64_t fingerprint = 0;
};

/// Builds a cluster, keeps clients busy on it through faults, heals it and checks it: all as `seed`
/// decides. `sabotage` sees the cluster once its index is green.
[[nodiscard]] run_report run_seed(std::uint64_t seed,
                                  const std::function<void(simulated_cluster&)>& sabotage = {});

}  // namespace troupe
