#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/base/message.hpp"
#include "engine/index/store/shard_config.hpp"
#include "engine/index/store/shard_contents.hpp"
#include "engine/mapping/parsed_document.hpp"
#include "schema/write.capnp.h"

namespace troupe {

/// A write request on its way through a shard. One thread at a time works on it.
struct write_batch {
  /// The document has fields that the mapping lacks.
  struct unmapped {};
  using parse_result = std::variant<parsed_document, unmapped, error>;

  struct item {
    hashed_id id;
    /// What parsing made of an index or a create. Other operations leave it empty.
    parse_result document;
  };

  explicit write_batch(message<schema::WriteRequest> request);

  [[nodiscard]] bool is_done() const noexcept { return next == items.size(); }
  /// Parses the operations that remain.
  void parse(std::shared_ptr<const shard_config> latest, executor& jobs);
  /// One mapping update for `blocked_source`, which the next operation would write, and for all
  /// that the later ones are likely to add. Throws if the next operation cannot be mapped.
  [[nodiscard]] std::string plan_mapping_update(std::string_view blocked_source,
                                                const shard_state& state) const;
  void fail_next(const error& failure);

  message<schema::WriteRequest> request;
  capnp::List<schema::WriteOperation>::Reader operations;
  std::vector<item> items;
  /// The operations before this one have their result.
  unsigned next = 0;
  /// The log has the results of those before this one, if the request may be retried.
  unsigned first_unlogged = 0;
  /// The newest write that those results depend on.
  std::int64_t last_seq_no = -1;
  std::shared_ptr<const shard_config> config;
  /// Why the mapping cannot grow, once an update has been refused.
  std::optional<error> mapping_refusal;
  message_builder<schema::WriteResponse> response;
  capnp::List<schema::WriteResult>::Builder results;
};

}  // namespace troupe
