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
  struct part {
    /// Without its operations.
    message<schema::LogRecord::Writes> record;
    std::int64_t last_seq_no;
  };
  using results = std::vector<part>;

  /// Call for each record, in the log's order.
  void remember(schema::LogRecord::Writes::Reader record, std::int64_t last_seq_no);
  /// Forgets what was logged long before this time.
  void expire(std::int64_t now_millis);

  /// The results of the request's first operations, in parts, or null if none was logged. Throws a
  /// 503 if that is no longer known.
  [[nodiscard]] const results* recall(schema::WriteRequest::Reader request) const;

  /// Writes what belongs to the writes up to the commit's sequence number. The rest is in the log.
  void save(schema::CommitPoint::Builder commit) const;
  void restore(schema::CommitPoint::Reader commit);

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
};

}  // namespace troupe
