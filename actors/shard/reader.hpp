#pragma once

#include <chrono>
#include <cstddef>

#include "actors/protocol/reader.hpp"
#include "actors/runtime/node_context.hpp"

namespace troupe {

class held_views;
class shard_directory;

struct reader_limits {
  /// Work that should take less runs on the event loop, and so wakes no thread.
  std::chrono::microseconds inline_cost{2'000};
  /// The same while more of the search is waiting, which an idle core could start on.
  std::chrono::microseconds inline_cost_when_shared{400};
  std::size_t max_jobs = 1'000;
  std::size_t max_contexts = 100'000;
  /// A context whose owner has been silent for this long is closed, within as long again.
  std::chrono::minutes keep_alive{6};
};

/// The reader runs until it is sent an exit message. Without `holds`, which must outlive it, it
/// refuses scrolls and points in time.
[[nodiscard]] reader_actor spawn_reader(const node_context& node, const shard_directory& shards,
                                        reader_limits limits = {}, held_views* holds = nullptr);

}  // namespace troupe
