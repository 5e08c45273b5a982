#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "actors/cluster/metadata_keys.hpp"
#include "engine/storage/disk.hpp"

namespace troupe {

/// Whose data folder it is.
struct folder_owner {
  /// Empty for a new folder.
  std::string node_id;
  std::string cluster_name;
  /// The latest runs that began on this folder as a member, oldest first.
  std::vector<std::uint64_t> runs;
  /// Set before a single node offers its indices to a store, which may then have taken them.
  bool is_founding = false;
};

/// The metadata on a node's disk: a single node's store, or a member's copy of its cluster's. Calls
/// block on the disk. Those about the owner may run beside those about the contents.
class metadata_folder {
public:
  /// Reads the folder, or makes it.
  metadata_folder(disk& storage, std::string path);

  [[nodiscard]] folder_owner read_owner() const;
  void write_owner(const folder_owner& owner) const;

  [[nodiscard]] const store_contents& contents() const noexcept { return contents_; }
  /// Makes the changes durable, all or none. If it throws, a restart may find either, but not once
  /// a later call has succeeded.
  void write(const store_contents& changes);

private:
  [[nodiscard]] std::string path_of(std::uint64_t number) const;

  disk& storage_;
  std::string path_;
  store_contents contents_;
  /// The files that count: a whole one, and the changes after it.
  std::uint64_t first_ = 0;
  std::uint64_t next_ = 0;
  std::uint64_t whole_bytes_ = 0;
  std::uint64_t change_bytes_ = 0;
  /// Earlier files. Each write removes a few.
  std::deque<std::uint64_t> stale_;
};

}  // namespace troupe
