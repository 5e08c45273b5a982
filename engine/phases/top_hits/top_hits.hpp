#pragma once

#include <memory>

namespace troupe::aggregate {

class aggregation;
struct definition;

/// The one aggregation that writes hits, and so lives with the phases. Throws a 400.
[[nodiscard]] std::unique_ptr<aggregation> read_top_hits(const definition& given);

}  // namespace troupe::aggregate
