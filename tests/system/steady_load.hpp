#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "tests/system/real_cluster.hpp"

namespace troupe {

/// A writer and a searcher for each node of a cluster, which know what each document may hold.
/// Through a node that is not excused, every request must succeed.
class steady_load {
public:
  using milliseconds = std::chrono::milliseconds;

  /// Makes the index `load`, with 6 shards and 1 replica, and begins.
  explicit steady_load(const real_cluster& cluster);
  ~steady_load() { stop(); }

  /// Its clients go on, but their failures and delays do not count until `excuse_nobody`.
  void excuse(const real_member& victim);
  void excuse_nobody();
  /// Waits until each node that is not excused has taken some more writes and searches.
  void await_progress();
  /// The slowest write that counts, since the last call.
  milliseconds take_longest_stall();

  /// Ends the load. Checks that no request failed that counts, that no acknowledged write is lost,
  /// and that the copies of each shard are equal.
  void verify();

private:
  struct client {
    const real_member* node;
    /// Odd while it is excused.
    unsigned excuses = 0;
    unsigned writes = 0;
    unsigned searches = 0;
  };
  struct document {
    /// 0 for none.
    std::int64_t acknowledged = 0;
    /// Writes without an answer, which may take effect at any time.
    std::set<std::int64_t> uncertain;
  };
  /// For each id: its value, sequence number, term and version.
  using copy_content = std::map<std::string, std::vector<std::int64_t>>;

  /// Repeats `request`, which returns what went wrong, if anything.
  template <class Request>
  void repeat(client& own, unsigned client::*successes, Request request);
  [[nodiscard]] std::string write(const real_member& node, std::int64_t value);
  [[nodiscard]] static std::string search(const real_member& node);
  [[nodiscard]] copy_content read_copy(std::string_view shard, std::string_view node) const;
  void stop();

  const real_cluster& cluster_;
  std::mutex mutex_;
  std::vector<client> clients_;
  std::map<std::string, document> documents_;
  std::vector<std::string> failures_;
  milliseconds longest_stall_{};
  bool is_stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace troupe
