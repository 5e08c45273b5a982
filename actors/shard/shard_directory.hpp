#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <vector>

#include "actors/shard/local_shard.hpp"
#include "engine/base/error.hpp"

namespace troupe {

/// How a copy on this node was last brought into service, or how far that has come.
struct recovery_record {
  enum class source : std::uint8_t { empty_store, existing_store, peer };
  enum class stage : std::uint8_t { init, index, translog, done };

  std::string index_uuid;
  std::uint32_t number = 0;
  source from = source::existing_store;
  stage reached = stage::init;
  /// Empty unless it comes from a peer.
  std::string source_node{};
  std::int64_t start_millis = 0;
  /// Zero until it is done.
  std::int64_t stop_millis = 0;
  std::uint64_t files = 0;
  std::uint64_t files_recovered = 0;
  std::uint64_t bytes = 0;
  std::uint64_t bytes_recovered = 0;
  std::uint64_t operations = 0;
  std::uint64_t operations_recovered = 0;
};

/// The shards that are open on this node. The shard host fills it; any thread may look.
class shard_directory {
public:
  /// Null if the shard is not open here.
  [[nodiscard]] std::shared_ptr<local_shard> find(std::string_view index_uuid,
                                                  std::uint32_t number) const;
  /// Throws `errors::shard_unavailable`, with the cause if it has failed, if it is not open here.
  [[nodiscard]] std::shared_ptr<local_shard> at(std::string_view index_uuid,
                                                std::uint32_t number) const;

  /// One for each copy on this node, ordered by uuid and number.
  [[nodiscard]] std::vector<recovery_record> recoveries() const;

  void add(const std::string& index_uuid, std::uint32_t number, std::shared_ptr<local_shard> shard);
  /// Takes a shard out, and remembers why.
  void fail(const std::string& index_uuid, std::uint32_t number, error cause);
  void remove_index(std::string_view index_uuid);

private:
  struct entry {
    std::shared_ptr<local_shard> shard;
    std::optional<error> failure;
  };

  [[nodiscard]] const entry* locate(std::string_view index_uuid, std::uint32_t number) const;
  void set(const std::string& index_uuid, std::uint32_t number, entry value);

  mutable std::shared_mutex mutex_;
  absl::flat_hash_map<std::string, std::vector<entry>> indices_;
};

}  // namespace troupe
