#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "actors/cluster/cluster_state.hpp"
#include "actors/cluster/resolve.hpp"
#include "actors/runtime/node_context.hpp"
#include "engine/base/json.hpp"

namespace troupe {

/// The next state, while one request edits it. If an edit throws, the draft is dropped.
class metadata_draft {
public:
  metadata_draft(cluster_state base, const node_context& context)
      : state_(std::move(base)), context_(context) {}

  [[nodiscard]] const cluster_state& state() const noexcept { return state_; }
  [[nodiscard]] const node_context& context() const noexcept { return context_; }
  [[nodiscard]] const std::set<std::string>& changed_uuids() const noexcept { return changed_; }

  void put(index_state index) {
    changed_.insert(index.uuid);
    state_.put(std::make_shared<const index_state>(std::move(index)));
  }
  void remove(const index_state& index) {
    changed_.insert(index.uuid);
    state_.remove(index.uuid);
  }
  void set_globals(cluster_globals globals) { state_.set_globals(std::move(globals)); }

private:
  cluster_state state_;
  const node_context& context_;
  std::set<std::string> changed_;
};

// The edits. Each throws Elasticsearch's error for a request that it refuses.

// In index_edits.cpp.
/// Returns the name, in which any date math is resolved.
std::string create_index(metadata_draft& draft, std::string_view provided_name,
                         const json_value& body);
void auto_create_index(metadata_draft& draft, std::string_view name);
void delete_index(metadata_draft& draft, const index_state& index);
void set_closed(metadata_draft& draft, const index_state& index, bool closed);
void merge_mapping(metadata_draft& draft, const index_state& index, std::string_view update);
/// Stores `index`, whose mapping or settings are new, unless it breaks a rule that spans them.
void put_checked(metadata_draft& draft, index_state index);

// In settings_edits.cpp.
/// Reads index settings, with or without their `index.` prefix, and checks each.
[[nodiscard]] settings read_index_settings(const json_value& object);
/// The members that hold data and are up, but at least 1.
[[nodiscard]] std::uint32_t count_data_nodes(const cluster_state& state);
/// Applies `index.auto_expand_replicas`.
void expand_replicas(settings& values, std::uint32_t data_nodes);
void update_index_settings(metadata_draft& draft, const index_state& index, const settings& update,
                           bool preserve_existing);
void update_cluster_settings(metadata_draft& draft, const json_value& body);

// In alias_edits.cpp.
/// Adds the `aliases` of a request to create the index.
void add_aliases(metadata_draft& draft, std::string_view index_name, const json_value& aliases);
/// Runs the `actions` of a request to `_aliases`.
void update_aliases(metadata_draft& draft, const json_value& body);

}  // namespace troupe
