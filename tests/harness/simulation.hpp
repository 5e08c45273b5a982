#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "actors/protocol/search.hpp"
#include "actors/shard/reader.hpp"
#include "tests/harness/network.hpp"
#include "tests/support/manual_executor.hpp"

namespace troupe {

class local_shard;

struct simulation_options {
  std::size_t nodes = 1;
  /// Decides the order of letters in `run`, and of jobs.
  std::uint64_t seed = 0;
  reader_limits readers{};
};

/// Makes a reader leave every query and fetch to a job.
inline constexpr reader_limits nothing_inline{.inline_cost = {}, .inline_cost_when_shared = {}};

struct index_recipe {
  std::string name;
  std::string mappings;
  /// The one at place `n` has the id `n`, and goes to shard `n % shards`.
  std::vector<std::string> documents;
  std::uint32_t shards = 1;
  /// Shard `s` has its first copy on node `s % nodes`, and the others on the nodes after it.
  std::uint32_t copies = 1;
};

/// A search that a test has started.
struct running_search {
  /// The reply as a client would see it, or the error. Throws unless it has come.
  [[nodiscard]] std::string reply() const;
  [[nodiscard]] const search_result& result() const;
  void cancel() const;

  parsed_search search;
  coordinator_actor coordinator;
  std::vector<search_outcome> answers{};
};

/// Nodes with real shards and readers, in one thread and in virtual time. Nothing happens until a
/// test asks for it. Searches are coordinated from outside the nodes, through `post()`.
class simulation {
public:
  explicit simulation(simulation_options options = {});
  ~simulation();

  void create_index(const index_recipe& recipe);
  /// Adds a document to one shard's copies, without a refresh.
  void write(std::string_view index, std::uint32_t number, std::string_view id,
             std::string_view source);
  [[nodiscard]] local_shard& shard(std::size_t node, std::string_view index, std::uint32_t number);
  /// Takes a copy out of its node's directory.
  void fail_shard(std::size_t node, const std::string& index, std::uint32_t number);

  /// With `local`, the coordinator takes the first node for its own.
  [[nodiscard]] search_plan plan(const std::vector<std::string>& indices, std::string_view body,
                                 search_options options = {}, bool local = false) const;
  /// Starts a search, and runs actors until they wait for the network.
  [[nodiscard]] std::shared_ptr<const running_search> start(search_plan plan);
  /// Starts a search and runs it to its end.
  [[nodiscard]] std::shared_ptr<const running_search> search(search_plan plan);

  /// Runs actors and jobs until none can go on. Delivers no letter, and takes no time.
  void settle();
  /// Delivers one letter, chosen by the seed, and settles. False if there was none.
  bool step();
  void run();
  /// Moves the clock and settles.
  void advance(std::chrono::nanoseconds time);

  [[nodiscard]] network& post() noexcept;
  [[nodiscard]] manual_executor& jobs(std::size_t node);
  [[nodiscard]] std::mt19937_64& random() noexcept;
  /// For the actors of a search.
  [[nodiscard]] const node_context& context() const noexcept;
  /// How many references to the shards' views there are besides the shards' own.
  [[nodiscard]] long pinned_views() const;

private:
  struct node;
  struct world;
  std::unique_ptr<world> world_;
};

}  // namespace troupe
