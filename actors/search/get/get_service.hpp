#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "actors/cluster/cluster_service.hpp"
#include "actors/cluster/read_preference.hpp"
#include "actors/search/get/document_read.hpp"

namespace troupe {

class copy_chooser;
class read_leases;
class shard_directory;

/// More documents than this are read by a job.
inline constexpr std::size_t max_inline_gets = 100;

/// Throws a 400 if the documents of one `_mget` take too many bytes.
void check_answer_size(std::size_t bytes);

/// A get that knows its shard.
struct routed_get {
  index_ptr index;
  std::uint32_t shard;
  document_read wanted;
};

struct get_options {
  read_preference preference{};
  bool realtime = true;
  bool refresh = false;
};

using document_answers = std::vector<outcome<document_answer>>;

/// What gets use of their node. It all outlives them.
struct get_surroundings {
  const node_context& node;
  const links& peers;
  const cluster_service& cluster;
  const read_leases& leases;
  const shard_directory& shards;
  copy_chooser& chooser;
};

/// Reads documents by id, from whichever copy is sure to have every write that was acknowledged
/// before the call. Any thread may call.
class get_service {
public:
  /// Adds its route to `peers`.
  get_service(const node_context& node, links& peers, const cluster_service& cluster,
              const read_leases& leases, const shard_directory& shards, copy_chooser& chooser);

  /// Nothing unless this node's own copy can answer on the spot. Throws the client's errors.
  [[nodiscard]] std::optional<document_answer> read_here(const routed_get& get,
                                                         const get_options& options) const;
  /// Sends one message to each node, and bears with a failover. Answers in the order of `gets`.
  void read(std::vector<routed_get> gets, get_options options,
            callback<document_answers> next) const;

private:
  get_surroundings around_;
};

}  // namespace troupe
