#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "actors/cluster/cluster_state.hpp"
#include "actors/runtime/node_context.hpp"
#include "actors/runtime/outcome.hpp"

namespace troupe {

class links;
class metadata_store;
struct load_metadata;
struct metadata_rebuilt;
template <class T>
class message;
namespace schema {
struct MetadataChange;
struct MetadataChanged;
}  // namespace schema

/// The way to the metadata, for endpoints and actors alike. Any thread may call. Callbacks run
/// outside the caller's actor (see `in_context`), after `state()` has come to show the change.
class cluster_service {
public:
  /// `self` says all that the node knows of itself but its id and run, which `start` settles.
  /// `shared` is the cluster's store, or null for a single node. It starts `peers` and keeps them.
  cluster_service(const node_context& context, std::string cluster_name, member self,
                  metadata_store* shared, links& peers);
  ~cluster_service();

  /// Loads the metadata and opens the shards. Call it before anything else.
  void start(const load_metadata& request, callback<done> next) const;
  /// Closes the shards. Later changes fail.
  void stop(callback<done> next) const;

  /// The latest state. It costs no message and no system call.
  [[nodiscard]] state_ptr state() const;

  void change(message<schema::MetadataChange> request,
              callback<message<schema::MetadataChanged>> next) const;
  /// Creates the index for a first write, if `action.auto_create_index` allows. Succeeds if an
  /// index or alias of that name exists by then.
  void auto_create_index(std::string_view name, callback<done> next) const;
  /// Merges the fields that a document brought (a mapping, as JSON) into an index's mapping.
  void add_dynamic_mapping(std::string_view index_uuid, std::string_view update,
                           callback<done> next) const;
  /// Commits what a report changes, if anything. Reports that wait together share a commit.
  void report(copy_report news, callback<done> next) const;
  /// Writes the newest of the members' copies of the metadata into an emptied store. All must
  /// answer, unless it `is_forced`.
  void rebuild(bool is_forced, callback<metadata_rebuilt> next) const;

  /// Gives true once a state meets `condition`, or false after `timeout`.
  void await(std::function<bool(const cluster_state&)> condition, std::chrono::nanoseconds timeout,
             callback<bool> next) const;

private:
  struct parts;
  std::unique_ptr<parts> parts_;
};

}  // namespace troupe
