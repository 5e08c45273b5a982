#pragma once

#include <cstdint>
#include <vector>

#include "schema/store.capnp.h"

namespace troupe {

/// Says which writes a copy has. One primary numbers all the writes of a term, so two copies that
/// have a write of the same term and number have the same writes up to it.
struct log_position {
  struct term_start {
    std::int64_t term;
    std::int64_t seq_no;

    bool operator==(const term_start&) const = default;
  };

  log_position() = default;
  log_position(capnp::List<schema::TermStart>::Reader saved, std::int64_t max_seq_no);

  /// Adds the writes of one term that follow `max_seq_no`.
  void advance(std::int64_t term, std::int64_t last_seq_no);
  /// As it was after an earlier write.
  [[nodiscard]] log_position at(std::int64_t seq_no) const;
  /// The last write that both have, or -1.
  [[nodiscard]] std::int64_t last_shared_with(const log_position& other) const;
  /// `out` has room for `terms`.
  void save_terms(capnp::List<schema::TermStart>::Builder out) const;

  /// Oldest first. A term without writes has none.
  std::vector<term_start> terms;
  std::int64_t max_seq_no = -1;
};

/// What a copy can tell of itself before it takes more writes.
struct copy_position {
  log_position log;
  /// It cannot drop a write up to this one.
  std::int64_t committed_seq_no = -1;
};

}  // namespace troupe
