#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "engine/index/segment.hpp"
#include "schema/store.capnp.h"

namespace troupe {

/// Remembers recent deletes, so that a late write with an older version cannot undo one.
class tombstones {
public:
  /// Deletes must come in sequence order.
  void add(std::string_view id, const write_stamp& stamp, std::int64_t time_millis);
  /// The newest delete of `id`, or null. The document may have been written again since.
  [[nodiscard]] const write_stamp* find(std::string_view id) const;
  /// Forgets the deletes made at or before this time.
  void expire(std::int64_t time_millis);

  /// Writes those up to the commit's sequence number. Later ones are in the log.
  void save(schema::CommitPoint::Builder commit) const;
  void restore(schema::CommitPoint::Reader commit);

private:
  struct tombstone {
    std::string id;
    write_stamp stamp;
    std::int64_t time_millis;
  };

  std::deque<tombstone> all_;
  absl::flat_hash_map<std::string_view, const tombstone*> newest_;
};

}  // namespace troupe
