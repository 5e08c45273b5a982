#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>

#include "engine/search/planner.hpp"

namespace troupe {

using doc_frequency_list = absl::InlinedVector<std::uint64_t, 8>;

/// Those whose idfs add up to the phrase's: one for each of its terms that the view has.
[[nodiscard]] doc_frequency_list doc_frequencies_of(const phrase_query& node, field_lookup& field);

[[nodiscard]] matcher* plan_phrase(segment_planner& in, const phrase_query& node, float boost);
/// Its scores are the phrase's frequencies, and it must not be asked to prune.
[[nodiscard]] matcher* plan_phrase_frequencies(segment_planner& in, const phrase_query& node);

}  // namespace troupe
