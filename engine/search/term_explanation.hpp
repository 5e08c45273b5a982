#pragma once

#include "engine/search/explanation.hpp"

// Explains the queries that a similarity scores. `boost` includes the node's own.
namespace troupe {

[[nodiscard]] explanation explain_node(segment_planner& in, const term_query& node, doc_id doc,
                                       float boost);
[[nodiscard]] explanation explain_node(segment_planner& in, const phrase_query& node, doc_id doc,
                                       float boost);
[[nodiscard]] explanation explain_node(segment_planner& in, const phrase_graph_query& node,
                                       doc_id doc, float boost);
[[nodiscard]] explanation explain_node(segment_planner& in, const synonym_query& node, doc_id doc,
                                       float boost);
[[nodiscard]] explanation explain_node(segment_planner& in, const combined_query& node, doc_id doc,
                                       float boost);

}  // namespace troupe
