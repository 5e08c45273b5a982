#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "actors/cluster/metadata_store.hpp"
#include "tests/harness/simulated_network.hpp"
#include "tests/harness/simulated_time.hpp"

namespace troupe {

struct store_traffic {
  /// Those that reached the store, with the bytes of their keys and values.
  traffic_count commits;
  /// How many of them failed a condition.
  std::uint64_t conflicts = 0;
  /// What watches were sent, over all nodes.
  traffic_count updates;
  /// How many of those held all that is stored.
  std::uint64_t whole_reads = 0;
};

/// Behaves as etcd does, seen through `metadata_store`. Hosts go by the names of their processes.
class simulated_etcd {
public:
  static constexpr std::chrono::seconds lease_lifetime{5};

  explicit simulated_etcd(timeline& time) : time_(time) {}

  /// Destroy it once `owner` has ended.
  [[nodiscard]] std::unique_ptr<metadata_store> connect(std::shared_ptr<process> owner);

  /// Until a heal, nobody reaches it and no lease lapses.
  void stop();
  /// Until a heal, one host does not reach it.
  void cut(const std::string& host);
  /// Until a heal, adds to the time that a host's commits, answers and updates each take.
  void delay(const std::string& host, virtual_time extra);
  /// Until a heal, one commit in `count` gets no answer. It may be made, even after it has failed.
  void lose_answers(std::size_t count);
  void heal();
  /// Forgets everything, its revision too.
  void empty();
  /// Makes every commit from now on, which no real store does.
  void ignore_conditions() { ignores_conditions_ = true; }

  /// Shows `observer` each key as it is written or removed.
  void observe(std::function<void(const store_entry&)> observer) {
    observer_ = std::move(observer);
  }
  /// Ordered by key.
  [[nodiscard]] std::vector<store_entry> contents() const;
  [[nodiscard]] const store_traffic& traffic() const noexcept { return traffic_; }

private:
  class client;

  struct record {
    std::string value;
    std::uint64_t revision;
    /// 0 for none.
    std::uint64_t lease;
  };

  [[nodiscard]] std::optional<std::uint64_t> apply(const store_commit& changes,
                                                   std::uint64_t lease);
  void check_limits(const store_commit& changes);
  void renew(std::uint64_t lease);
  void revoke(std::uint64_t lease);
  void review_clients();

  timeline& time_;
  std::map<std::string, record> records_;
  std::uint64_t revision_ = 1;
  /// When each ends.
  std::map<std::uint64_t, virtual_time> leases_;
  std::uint64_t clients_made_ = 0;
  std::vector<client*> clients_;
  bool is_stopped_ = false;
  std::set<std::string> cut_off_;
  std::map<std::string, virtual_time> delays_;
  std::size_t loses_one_in_ = 0;
  bool ignores_conditions_ = false;
  std::function<void(const store_entry&)> observer_;
  store_traffic traffic_;
};

}  // namespace troupe
