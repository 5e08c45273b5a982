// Simulates a large cluster, and prints what each kind of search and of change costs it.
// Usage: cluster-scale [NODES [SHARDS]]    By default 100 and 5000. Each shard has one replica.

#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <mimalloc.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>

#include "tests/harness/simulated_cluster.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using real_clock = std::chrono::steady_clock;

constexpr std::size_t shards_per_index = 50;
constexpr std::size_t documents_per_index = 20 * shards_per_index;

std::string kilobytes(std::uint64_t bytes) {
  return fmt::format("{:.1f}", static_cast<double>(bytes) / 1000);
}

/// What one node allocates while this lives, and the time that each node spends on the real core.
class usage_meter {
public:
  usage_meter(timeline& time, std::string node) : time_(time), node_(std::move(node)) {
    time_.observe([this](const process* next) { turn_to(next); });
  }
  usage_meter(const usage_meter&) = delete;
  ~usage_meter() {
    time_.observe({});
    mi_heap_delete(heap_);
  }

  [[nodiscard]] std::uint64_t peak_bytes() const noexcept { return peak_bytes_; }
  [[nodiscard]] std::uint64_t held_bytes() const {
    std::uint64_t held = 0;
    const auto add = [](const mi_heap_t* /*heap*/, const mi_heap_area_t* area, void* /*block*/,
                        std::size_t /*size*/, void* sum) {
      *static_cast<std::uint64_t*>(sum) += area->used * area->block_size;
      return true;
    };
    mi_heap_visit_blocks(heap_, false, add, &held);
    return held;
  }
  [[nodiscard]] double busiest_millis() const {
    real_clock::duration most{};
    for (const auto& node : busy_)
      most = std::max(most, node.second);
    return std::chrono::duration<double, std::milli>{most}.count();
  }

private:
  void turn_to(const process* next) {
    if (running_ != nullptr)
      *running_ += real_clock::now() - since_;
    if (mi_heap_set_default(mi_heap_get_backing()) == heap_)
      peak_bytes_ = std::max(peak_bytes_, held_bytes());
    running_ = next != nullptr ? &busy_[next->name()] : nullptr;
    if (next != nullptr && next->name() == node_)
      mi_heap_set_default(heap_);
    since_ = real_clock::now();
  }

  timeline& time_;
  std::string node_;
  mi_heap_t* heap_ = mi_heap_new();
  std::uint64_t peak_bytes_ = 0;
  std::map<std::string, real_clock::duration> busy_;
  real_clock::duration* running_ = nullptr;
  real_clock::time_point since_;
};

class scale_bench {
public:
  scale_bench(std::size_t nodes, std::size_t shards) {
    fmt::print(
        "| What | Virtual ms | Messages | kB | Heartbeats | Commits | Conflicts | kB committed | "
        "Updates | kB of updates | Coordinator's peak kB | Busiest node's CPU ms |\n"
        "|{}\n",
        fmt::join(std::vector<std::string_view>(12, " --- |"), ""));
    measure(fmt::format("Start {} nodes at once", nodes), [&] {
      while (cluster_.size() < nodes)
        cluster_.add_node({.holds_data = cluster_.size() != 0});
      await(cluster_.await_members(10min));
    });
    const std::size_t indices = std::max<std::size_t>(shards / shards_per_index, 1);
    measure(fmt::format("Create {} shards at once", indices * shards_per_index),
            [&] { create("logs", indices); });
    for (std::size_t number = 0; number < indices; ++number)
      fill(fmt::format("logs-{}", number));
    coordinator().expect("POST", "/_refresh");
    cluster_.run_for(3s);
  }

  void measure_requests() {
    const std::string match = R"({"query":{"match":{"text":"word1"}}})";
    const auto call = [this](const std::string& what, const std::string& method,
                             const std::string& target, const std::string& body) {
      measure(what, [&] {
        coordinator().expect(method, target, body);
        cluster_.run_for(2ms);  // For releases.
      });
    };
    measure("Idle for a second", [this] { cluster_.run_for(1s); });
    call("Get", "GET", "/logs-0/_doc/1", "");
    call("Write", "PUT", "/logs-0/_doc/1", R"({"number":1})");
    call(fmt::format("Search {} shards", shards_per_index), "POST", "/logs-0/_search", match);
    call("Search all shards", "POST", "/_search", match);
    call("The same, with global statistics", "POST", "/_search?search_type=dfs_query_then_fetch",
         match);
    call("The same, for 1,000 hits", "POST", "/_search?size=1000", match);
    call("The same, sorted by a field", "POST", "/_search?sort=number:desc", match);
  }

  void measure_changes() {
    measure("A new field", [this] {
      coordinator().expect("PUT", "/logs-0/_doc/1", R"({"novelty":1})");
      cluster_.run_for(50ms);
    });
    measure(fmt::format("Create an index of {} shards", shards_per_index),
            [this] { create("extra", 1); });
    measure_loss(false);
    measure("The node returns, until green", [this] {
      cluster_.heal();
      await_green();
    });
    measure_loss(true);
    cluster_.heal();
    await_green();
    measure("Add a node, until balanced", [this] {
      cluster_.add_node();
      await_green();
    });
  }

  void measure_metadata() {
    std::uint64_t stored = 0;
    const std::vector<store_entry> entries = cluster_.etcd().contents();
    for (const store_entry& entry : entries)
      stored += entry.key.size() + entry.value.size();
    coordinator().kill();
    const usage_meter usage{cluster_.time(), coordinator().name()};
    coordinator().start();
    await(cluster_.await_members());
    fmt::print("\netcd holds {} keys and {} kB. A node without data holds {} kB.\n", entries.size(),
               kilobytes(stored), kilobytes(usage.held_bytes()));
  }

private:
  simulated_node& coordinator() { return cluster_[0]; }

  void await(bool has_come) const {
    if (!has_come || !cluster_.time().problems().empty())
      throw error(errors::internal, "the cluster did not settle: [{}]",
                  fmt::join(cluster_.time().problems(), "; "));
  }

  void await_green() { await(cluster_.await_members() && cluster_.await_health("green", 30min)); }

  void create(const std::string& prefix, std::size_t indices) {
    const std::string body =
        fmt::format(R"({{"settings":{{"number_of_shards":{}}},"mappings":{{"properties":)"
                    R"({{"number":{{"type":"long"}},"text":{{"type":"text"}}}}}}}})",
                    shards_per_index);
    std::size_t created = 0;
    for (std::size_t number = 0; number < indices; ++number)
      coordinator().send("PUT", fmt::format("/{}-{}", prefix, number), body,
                         [&](const rest_answer& answer) { created += answer.ok() ? 1 : 0; });
    await(cluster_.time().run_until([&] { return created == indices; }, 1min));
    await_green();
  }

  void fill(const std::string& index) {
    std::string body;
    for (std::size_t id = 0; id < documents_per_index; ++id)
      body += fmt::format(
          "{{\"index\":{{\"_id\":\"{}\"}}}}\n{{\"number\":{},\"text\":\"word{} word{}\"}}\n", id,
          cluster_.time().luck().below(1'000'000), id % 2, id % 7);
    await(coordinator().expect("POST", fmt::format("/{}/_bulk", index), body).at("/errors") ==
          false);
  }

  void measure_loss(bool of_allocator) {
    simulated_node& allocator = cluster_.allocator();
    simulated_node& other = &allocator == &cluster_[1] ? cluster_[2] : cluster_[1];
    if (of_allocator && &allocator == &coordinator()) {
      fmt::print("| Lose the allocator | It is the coordinator in this run |\n");
      return;
    }
    measure(of_allocator ? "Lose the allocator, until yellow" : "Lose a node, until yellow", [&] {
      (of_allocator ? allocator : other).kill();
      await(cluster_.await_health("yellow"));
    });
  }

  void measure(const std::string& what, const std::function<void()>& work) {
    const virtual_time began = cluster_.time().now();
    traffic_by_type before = cluster_.network().traffic();
    const store_traffic old = cluster_.etcd().traffic();
    const usage_meter usage{cluster_.time(), "n0"};
    work();
    traffic_count sent;
    std::uint64_t heartbeats = 0;
    for (const auto& [type, count] : cluster_.network().traffic()) {
      (type == "heartbeat" ? heartbeats : sent.messages) += count.messages - before[type].messages;
      sent.bytes += type == "heartbeat" ? 0 : count.bytes - before[type].bytes;
    }
    const store_traffic& now = cluster_.etcd().traffic();
    fmt::print("| {} | {} | {} | {} | {} | {} | {} | {} | {} | {} | {} | {:.1f} |\n", what,
               (cluster_.time().now() - began) / 1ms, sent.messages, kilobytes(sent.bytes),
               heartbeats, now.commits.messages - old.commits.messages,
               now.conflicts - old.conflicts, kilobytes(now.commits.bytes - old.commits.bytes),
               now.updates.messages - old.updates.messages,
               kilobytes(now.updates.bytes - old.updates.bytes), kilobytes(usage.peak_bytes()),
               usage.busiest_millis());
    std::fflush(stdout);
  }

  simulated_cluster cluster_{{.nodes = 0}};
};

}  // namespace
}  // namespace troupe

int main(int argc, char** argv) {
  std::size_t nodes = 100;
  std::size_t shards = 5000;
  if (argc > 3 || (argc > 1 && !absl::SimpleAtoi(argv[1], &nodes)) ||
      (argc > 2 && !absl::SimpleAtoi(argv[2], &shards)) || nodes < 4) {
    fmt::print(stderr, "usage: cluster-scale [NODES [SHARDS]], with at least 4 nodes\n");
    return 2;
  }
  try {
    troupe::scale_bench bench{nodes, shards};
    bench.measure_requests();
    bench.measure_changes();
    bench.measure_metadata();
  } catch (const std::exception& failure) {
    fmt::print(stderr, "{}\n", failure.what());
    return EXIT_FAILURE;
  }
}
