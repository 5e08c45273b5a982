#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tests/harness/simulated_time.hpp"

namespace troupe {

/// A write's place in its shard's order.
struct write_place {
  std::int64_t term = 0;
  std::int64_t seq_no = -1;

  auto operator<=>(const write_place&) const = default;  // NOLINT(modernize-use-nullptr)
};

enum class write_fate : std::uint8_t {
  /// No answer or a 5xx: it may have been applied, once.
  in_doubt,
  acknowledged,
  /// A 4xx: it was not applied.
  refused,
};

/// A write as its client saw it. Its number in the history is the token in its document.
struct write_record {
  /// Empty for a generated one that nobody has learnt.
  std::string id;
  bool is_delete = false;
  std::optional<write_place> condition{};
  virtual_time began{};
  virtual_time ended = virtual_time::max();
  write_fate fate = write_fate::in_doubt;
  // Once it is acknowledged.
  std::int64_t version = 0;
  write_place place{};
  bool found_document = false;
  /// Whether searches must see it from then on.
  bool is_refreshed = false;
};

struct seen_document {
  std::size_t token;
  std::int64_t version;
  write_place place;

  bool operator==(const seen_document&) const = default;
};

enum class read_kind : std::uint8_t {
  /// Sees each write acknowledged before it began. It may see one that is later rolled back.
  get,
  /// The same, but only for writes that waited for a refresh.
  search,
  /// Made when no write was under way any more, so what it sees is there for good.
  last,
};

struct read_record {
  read_kind kind;
  std::string id;
  virtual_time began;
  virtual_time ended;
  std::optional<seen_document> found;
};

/// What clients were told. The index must remember deletes for all of it, so that each write that
/// is applied to an id raises its version by exactly one.
struct history {
  std::vector<write_record> writes;
  std::vector<read_record> reads;

  /// A line for each answer that no correct store could have given. Each begins with its kind:
  /// `lost write`, `extra write`, `broken condition`, `stale get`, `stale search` or `wrong
  /// document`.
  [[nodiscard]] std::vector<std::string> contradictions() const;
};

}  // namespace troupe
