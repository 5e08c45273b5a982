#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "engine/storage/disk.hpp"

namespace troupe {

struct store_entry {
  /// Safe as a file name.
  std::string key;
  /// Empty for a key that is absent or removed.
  std::string value;
  /// The commit that last wrote the key, or 0 if it is absent.
  std::uint64_t revision = 0;
};

/// Where the metadata lasts. Calls may block, and come from one thread at a time.
class metadata_store {
public:
  using listener = std::function<void(std::span<const store_entry>)>;

  virtual ~metadata_store() = default;

  /// Tells `on_change` all that is stored, and from then on the entries of each commit, before
  /// that commit returns. Call it once, first.
  virtual void watch(listener on_change) = 0;

  /// Writes all the entries durably if each key is still at the `revision` given with it, and
  /// otherwise writes none and returns false. If it throws, a restart finds all or none.
  [[nodiscard]] virtual bool compare_and_swap(std::span<const store_entry> entries) = 0;
};

/// A store for a single node: a checked file for each key, in the folder `path`.
[[nodiscard]] std::unique_ptr<metadata_store> make_local_store(disk& storage, std::string path);

}  // namespace troupe
