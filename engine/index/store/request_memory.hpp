#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>
#include <vector>

#include "engine/base/message.hpp"
#include "schema/store.capnp.h"

namespace troupe {

/// The results of the requests that a copy logged lately, so that one which is sent again is not
/// applied again. It trusts no clock for that: what it may have forgotten, it refuses.
class request_memory {
public:
  using results = std::vector<message<schema::WriteResponse>>;

  /// Call for each record, in the log's order.
  void remember(schema::LogRecord::Writes::Reader record);
  /// Forgets what was logged long before this time.
  void expire(std::int64_t now_millis);

  /// The results of the request's first operations, in parts, or null if none was logged. Throws a
  /// 503 if that is no longer known.
  [[nodiscard]] const results* recall(schema::WriteRequest::Reader request) const;

  /// No request that was ever logged has a greater stamp.
  [[nodiscard]] std::int64_t newest_stamp() const noexcept { return newest_stamp_; }
  /// Takes up from a commit, which keeps no results.
  void forget_up_to(std::int64_t stamp) noexcept { forgotten_stamp_ = newest_stamp_ = stamp; }

private:
  struct request {
    results parts;
    std::size_t bytes = 0;
    std::int64_t stamp = 0;
    std::int64_t time_millis = 0;
  };

  absl::flat_hash_map<std::uint64_t, request> requests_;
  /// Their ids, oldest first.
  std::deque<std::uint64_t> order_;
  std::size_t bytes_ = 0;
  /// Every logged request with a greater stamp is in `requests_`.
  std::int64_t forgotten_stamp_ = 0;
  std::int64_t newest_stamp_ = 0;
};

}  // namespace troupe
