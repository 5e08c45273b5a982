#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// The `fields` of a query, such as `["title^2", "body.*"]`.
namespace troupe {

class json_value;
class mapping;
struct field_mapping;

struct weighted_pattern {
  /// A name, in which `*` is a wildcard.
  std::string pattern;
  float boost = 1;
};

struct weighted_field {
  const field_mapping* field;
  float boost = 1;
};

using field_span = std::span<const weighted_field>;

/// Takes one text or a list. Throws a 400.
[[nodiscard]] std::vector<weighted_pattern> read_field_list(const json_value& option);

/// The setting `index.query.default_field`, which is `*` unless set.
[[nodiscard]] std::vector<weighted_pattern> default_fields(const mapping& fields);

[[nodiscard]] bool has_all_fields(std::span<const weighted_pattern> patterns) noexcept;

/// The mapped fields that the patterns name, ordered by name. A wildcard passes over metadata, and
/// over fields in which no text can be looked for. A field named twice has the product of boosts.
[[nodiscard]] std::vector<weighted_field> resolve_fields(
    const mapping& fields, std::span<const weighted_pattern> patterns);

/// Replaces each field by the one whose name is longer by `suffix`, if that is mapped.
[[nodiscard]] std::vector<weighted_field> with_suffix(const mapping& fields, field_span plain,
                                                      std::string_view suffix);

/// False for the types whose values no text stands for, such as `geo_point`.
[[nodiscard]] bool takes_text(const field_mapping& field) noexcept;

}  // namespace troupe
