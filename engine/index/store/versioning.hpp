#pragma once

#include <cstdint>

#include "engine/index/segment.hpp"
#include "schema/write.capnp.h"

namespace troupe {

/// The version that `operation` gives its document. `live` stamps the document that has the id
/// now, or else `deleted` its last delete; both may be null. Throws `errors::version_conflict`.
[[nodiscard]] std::int64_t next_version(schema::WriteOperation::Reader operation,
                                        const write_stamp* live, const write_stamp* deleted);

}  // namespace troupe
