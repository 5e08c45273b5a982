#pragma once

#include "engine/analysis/stages.hpp"

namespace troupe {

struct stage_definition;

/// The stages of the analyzer whose `type` is `standard`, `french` or the like, with its options.
/// Throws a 400 if there is no such type.
[[nodiscard]] analyzer_chain chain_of_type(const stage_definition& definition);

}  // namespace troupe
