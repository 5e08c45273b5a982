#pragma once

#include <optional>
#include <string>

#include "engine/base/message.hpp"
#include "engine/storage/disk.hpp"
#include "schema/store.capnp.h"

// A shard's directory holds one commit point, the segments that it names, and the log from the
// generation that it names. Anything else there is left over from a crash.
namespace troupe {

/// Durable and atomic. The segments that it names must be durable already.
void write_commit(disk& storage, const std::string& directory, schema::CommitPoint::Reader commit);

[[nodiscard]] bool has_commit(disk& storage, const std::string& directory);

/// Reads the commit point and removes what it does not need. If there is no shard yet, durably
/// makes an empty one; the parent of `directory` must exist.
[[nodiscard]] message<schema::CommitPoint> open_commit(disk& storage, const std::string& directory);

}  // namespace troupe
