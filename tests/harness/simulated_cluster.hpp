#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tests/harness/simulated_node.hpp"

// Whole clusters in one thread and in virtual time. Link `troupe_test_cluster`.
//
//   simulated_cluster cluster{{.seed = 7}};
//   cluster[0].call("PUT", "/books", R"({"settings":{"number_of_replicas":1}})");
//   BOOST_TEST(cluster.await_health("green"));
//   cluster.primary_of("books", 0).kill();
//   BOOST_TEST(cluster.any().call("GET", "/books/_count").at("/count") == 0);
namespace troupe {

struct cluster_options {
  std::uint64_t seed = 0;
  /// With default options. `add_node` takes others.
  std::size_t nodes = 3;
  std::string name = "troupe";
  /// Nodes are named `n0`, `n1` and so on. Clusters that share a network need different ones.
  std::string node_prefix = "n";
};

class simulated_cluster {
public:
  /// Returns once the nodes serve and know each other. Throws if they do not come to.
  explicit simulated_cluster(cluster_options options = {});
  /// Another cluster, with an etcd of its own, in the time and on the network of `neighbour`.
  simulated_cluster(simulated_cluster& neighbour, cluster_options options);

  [[nodiscard]] timeline& time() const noexcept { return world_->time; }
  [[nodiscard]] simulated_network& network() const noexcept { return world_->network; }
  [[nodiscard]] simulated_etcd& etcd() const noexcept { return etcd_; }

  [[nodiscard]] std::size_t size() const noexcept { return nodes_.size(); }
  [[nodiscard]] simulated_node& operator[](std::size_t number) { return nodes_.at(number); }
  [[nodiscard]] auto begin() noexcept { return nodes_.begin(); }
  [[nodiscard]] auto end() noexcept { return nodes_.end(); }
  /// Starts a new node, and takes no time.
  simulated_node& add_node(node_options options = {});

  // These go by the newest metadata on any running node, and throw if there is no such node.
  [[nodiscard]] state_ptr newest_state() const;
  /// The first that serves and is not paused.
  [[nodiscard]] simulated_node& any();
  [[nodiscard]] simulated_node& with_id(std::string_view id);
  [[nodiscard]] simulated_node& allocator();
  [[nodiscard]] simulated_node& primary_of(std::string_view index, std::uint32_t shard);
  /// The holders of the other copies that are in sync.
  [[nodiscard]] std::vector<simulated_node*> replicas_of(std::string_view index,
                                                         std::uint32_t shard);
  [[nodiscard]] shard_placement placement_of(std::string_view index, std::uint32_t shard) const;

  /// Cuts a node off from the cluster's other nodes, both ways, but not from etcd.
  void isolate(const simulated_node& node);
  /// Heals the network and etcd, and resumes or starts every node.
  void heal();

  void run_for(virtual_time span) const { time().run_for(span); }
  /// Runs until each running node serves, and has every other as a live member that it is linked
  /// to.
  [[nodiscard]] bool await_members(virtual_time patience = std::chrono::minutes{1});
  /// Runs until each node that serves says that the status is this one and that no shard is
  /// starting or moving, all by the same metadata.
  [[nodiscard]] bool await_health(std::string_view status,
                                  virtual_time patience = std::chrono::minutes{5});

private:
  struct world {
    explicit world(std::uint64_t seed) : time(seed) {}

    // Events refer to the stores, and so do not run once those are gone.
    timeline time;
    simulated_network network{time};
    std::deque<simulated_etcd> stores;
  };

  simulated_cluster(std::shared_ptr<world> shared, cluster_options options);

  [[nodiscard]] bool has_all_members() const;
  [[nodiscard]] bool has_health(std::string_view status);

  std::shared_ptr<world> world_;
  cluster_options options_;
  simulated_etcd& etcd_;
  std::deque<simulated_node> nodes_;
};

}  // namespace troupe
