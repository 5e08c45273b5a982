#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actors/cluster/cluster_service.hpp"
#include "actors/runtime/node_context.hpp"
#include "actors/runtime/outcome.hpp"
#include "engine/base/message.hpp"
#include "engine/mapping/source_filter.hpp"
#include "schema/write.capnp.h"

namespace troupe {

class links;

/// A write as its client asked for it.
struct document_write {
  schema::WriteKind kind = schema::WriteKind::INDEX;
  /// A place in `bulk::names`. Empty if the client named no index.
  std::optional<std::uint32_t> name{};
  /// If there is none, one is generated.
  std::optional<std::string> id{};
  std::string routing{};
  std::string_view source{};
  bool require_alias = false;

  schema::VersionType version_type = schema::VersionType::INTERNAL;
  std::optional<std::int64_t> version{};
  std::optional<std::int64_t> if_seq_no{};
  std::int64_t if_primary_term = 0;

  std::string_view upsert{};
  bool doc_as_upsert = false;
  bool detect_noop = true;
  std::int64_t retry_on_conflict = 0;
  /// Null unless an update is to answer with its document.
  std::shared_ptr<const source_filter> returned_source{};

  /// Null until it is routed.
  const index_state* index = nullptr;
  /// Set by whoever refuses the write. If it is null in the end, `result` holds.
  std::shared_ptr<const error> failure{};
  schema::WriteResult::Reader result{};
  /// How many copies have it.
  std::uint32_t copies = 0;
  bool generated_id = false;
  bool forced_refresh = false;
};

/// The writes of one request, and what became of them.
struct bulk {
  /// Work on more than this leaves the event loop.
  static constexpr std::size_t max_inline_bytes = std::size_t{16} << 10;

  /// Keeps alive what the writes borrow.
  std::shared_ptr<const void> body{};
  std::size_t body_bytes = 0;
  /// The distinct indices and aliases that the writes name.
  std::vector<std::string> names{};
  std::vector<document_write> writes{};
  schema::RefreshPolicy refresh = schema::RefreshPolicy::NONE;
  /// Empty leaves it to the index's setting.
  std::string wait_for_active_shards{};
  std::chrono::nanoseconds timeout{};

  /// These keep alive what the results point into.
  state_ptr state{};
  std::vector<message<schema::WriteResponse>> responses{};
};

/// Gives every write of `work` a result or a failure, through a new `bulk_actor`.
void run_bulk(const node_context& context, const cluster_service& cluster, const links& peers,
              std::shared_ptr<bulk> work, callback<done> next);

}  // namespace troupe
