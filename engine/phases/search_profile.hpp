#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

class json_writer;

/// Where the time of one search went.
struct search_profile {
  struct phase {
    std::string_view name;
    /// From the start of the search.
    std::chrono::nanoseconds start;
    std::chrono::nanoseconds length{};
  };

  /// One shard's part in one phase.
  struct step {
    std::string_view phase;
    /// From the start of the phase to the shard's answer, less `run`.
    std::chrono::nanoseconds wait;
    std::chrono::nanoseconds run;
  };

  struct shard {
    /// Empty for the coordinator's own.
    std::string cluster{};
    std::string index{};
    std::uint32_t number = 0;
    std::string node{};
    std::string query{};
    std::uint64_t documents_examined = 0;
    /// Empty if it never answered.
    std::vector<step> steps{};
  };

  std::vector<phase> phases;
  std::vector<shard> shards;
};

/// Writes the value of `profile`.
void write_profile(json_writer& out, const search_profile& profile);

}  // namespace troupe
