#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/search/planner.hpp"

namespace troupe {

class json_writer;

/// Why a document scored as it did, or why it does not match.
struct explanation {
  [[nodiscard]] static explanation mismatch(std::string why,
                                            std::vector<explanation> details = {}) {
    return {0, std::move(why), std::move(details), false};
  }

  double value;
  std::string description;
  std::vector<explanation> details{};
  bool matches = true;
  /// Whether `value` is printed as an integer, or else as a float.
  bool is_count = false;
};

/// Writes `{"value":…,"description":…,"details":[…]}`.
void write_explanation(json_writer& out, const explanation& why);

/// The score that `source` gives one document. Nothing if it does not match or `source` is null.
[[nodiscard]] std::optional<float> score_one(matcher* source, doc_id doc);

/// For a document of the planner's segment. The value has the bits of its score.
[[nodiscard]] explanation explain(segment_planner& in, const query& wanted, doc_id doc,
                                  float outer_boost = 1);

// Each stands beside its matcher. `boost` includes the node's own.
[[nodiscard]] explanation explain_node(segment_planner& in, const distance_feature_query& node,
                                       doc_id doc, float boost);
[[nodiscard]] explanation explain_node(segment_planner& in, const function_score_query& node,
                                       doc_id doc, float boost);
[[nodiscard]] explanation explain_node(segment_planner& in, const intervals_query& node, doc_id doc,
                                       float boost);
[[nodiscard]] explanation explain_node(segment_planner& in, const nested_query& node, doc_id doc,
                                       float boost);

}  // namespace troupe
