#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "actors/runtime/outcome.hpp"

namespace troupe {

namespace errors {
/// The store cannot be reached. A commit that fails so may have been made.
inline constexpr error_kind metadata_unavailable{"master_not_discovered_exception", 503};
}  // namespace errors

struct store_entry {
  /// Safe as a file name.
  std::string key;
  /// Empty for a key that is absent or removed.
  std::string value;
  /// The commit that last wrote the key, or 0 if it is absent.
  std::uint64_t revision = 0;
};

struct store_update {
  /// Of whole commits, oldest first.
  std::vector<store_entry> entries;
  /// If set, these are all that the store holds. So is the first update, and any after a gap.
  bool is_whole = false;
};

struct store_commit {
  struct condition {
    std::string key;
    /// 0 asks that the key be absent.
    std::uint64_t revision;
  };
  struct write {
    std::string key;
    /// Empty removes the key.
    std::string value;
    /// Has the key removed a few seconds after this node last reached the store.
    bool is_leased = false;
  };

  std::vector<condition> conditions;
  std::vector<write> writes;
};

/// Where the metadata lasts: a folder for a single node, etcd for a cluster. Any thread may call,
/// no call blocks, and callbacks come on any thread.
class metadata_store {
public:
  virtual ~metadata_store() = default;

  /// Tells `on_update` all that is stored, and then each change, one call at a time, for as long as
  /// the store can be reached and again afterwards. A failure means that it cannot be for now; an
  /// update follows when it can.
  virtual void watch(std::function<void(outcome<store_update>)> on_update) = 0;
  /// Durably makes all the writes if all the conditions hold, and gives the commit's revision.
  /// Otherwise makes none and gives nothing. The watch may tell of it before or after. Always
  /// answers, within a few seconds. It takes 128 conditions, or 64 if there are more writes than
  /// 128, and 1.5 MB in all.
  virtual void commit(store_commit changes, callback<std::optional<std::uint64_t>> next) = 0;
  /// Gives up the leased keys. No callback comes after `next`.
  virtual void close(callback<done> next) = 0;
};

}  // namespace troupe
