#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/base/message.hpp"
#include "schema/store.capnp.h"

namespace troupe {

/// One record of writes, and the mapping that they were parsed with. Every copy logs the same
/// entries, so a copy always ends, commits and rolls back between two of them.
struct log_entry {
  [[nodiscard]] schema::LogRecord::Writes::Reader writes() const { return record->getWrites(); }
  [[nodiscard]] std::int64_t first_seq_no() const { return writes().getOperations()[0].getSeqNo(); }
  [[nodiscard]] std::int64_t last_seq_no() const {
    return first_seq_no() + writes().getOperations().size() - 1;
  }
  [[nodiscard]] std::size_t bytes() const { return byte_size(*record); }

  /// Entries that share a mapping share its owner.
  message<schema::LogRecord> mapping;
  message<schema::LogRecord> record;
};

}  // namespace troupe
