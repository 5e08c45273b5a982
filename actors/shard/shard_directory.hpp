#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <vector>

#include "actors/protocol/shard.hpp"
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

/// The copies on this node. The shard host and the shards fill it; any thread may look.
class shard_directory {
public:
  /// Null unless the copy is open here and may be searched.
  [[nodiscard]] std::shared_ptr<local_shard> find(std::string_view index_uuid,
                                                  std::uint32_t number) const;
  /// Throws `errors::shard_unavailable`, with the cause if it has failed, if it is not open here.
  [[nodiscard]] std::shared_ptr<local_shard> at(std::string_view index_uuid,
                                                std::uint32_t number) const;

  /// Throws `errors::shard_unavailable` if the shard has no actor here.
  [[nodiscard]] shard_actor owner_of(std::string_view index_uuid, std::uint32_t number) const;
  /// One for each copy on this node, ordered by uuid and number.
  [[nodiscard]] std::vector<recovery_record> recoveries() const;

  /// Null takes the shard out.
  void add(const std::string& index_uuid, std::uint32_t number, std::shared_ptr<local_shard> shard);
  /// Takes a shard out, and remembers why.
  void fail(const std::string& index_uuid, std::uint32_t number, error cause);
  void set_owner(const std::string& index_uuid, std::uint32_t number, shard_actor owner);
  void set_recovery(const recovery_record& record);
  void remove(const std::string& index_uuid, std::uint32_t number);

private:
  struct entry {
    std::shared_ptr<local_shard> shard;
    std::optional<error> failure;
    shard_actor owner;
    std::optional<recovery_record> recovery;
  };

  [[nodiscard]] const entry* locate(std::string_view index_uuid, std::uint32_t number) const;

  mutable std::shared_mutex mutex_;
  absl::flat_hash_map<std::string, absl::flat_hash_map<std::uint32_t, entry>> indices_;
};

}  // namespace troupe
