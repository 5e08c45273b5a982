#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

// A `completion` field has one term for each input, way of reading it and context:
//
//   term    := [context 0x1D] (its tokens, with 0x1F between) 0x00 (the input) weight
//   context := (its place in the mapping, in one byte) value
//
// `term_weight.hpp` spells the weight, so that the dictionary can find the heaviest terms.
namespace troupe {

class analyzer;
class json_value;
struct compiled_mapping;
struct definition;
struct field_mapping;
struct mapping_settings;

/// What completions can be filtered and boosted by.
struct completion_context {
  std::string name;
  bool is_geo = false;
  /// Another field whose values count as well. May be empty.
  std::string path{};
  /// The length of a geohash.
  std::uint32_t precision = 6;
};

struct completion_mapping {
  /// The place of a context. Throws a 400 if there is none of that name.
  [[nodiscard]] std::size_t context_named(std::string_view name) const;

  std::shared_ptr<const analyzer> index_analyzer;
  bool preserve_separators = true;
  bool preserve_position_increments = true;
  /// In UTF-16 code units.
  std::uint32_t max_input_length = 50;
  std::vector<completion_context> contexts{};
};

/// The one spelling of the parameter `contexts` that is stored and printed. Throws a 400.
[[nodiscard]] std::string canonical_contexts(const json_value& contexts);

/// Sets the layout, `search_analyzer` and `completion` of a field whose name is set. Reads the
/// parameters `analyzer`, `search_analyzer`, `preserve_separators`, `preserve_position_increments`,
/// `max_input_length` and `contexts`. Throws a 400.
void compile_completion(field_mapping& field, const definition& defined,
                        const mapping_settings& index);

/// Once all fields are compiled: throws a 400 if the `path` of a geo context is no `geo_point`.
void check_context_paths(const field_mapping& field, const compiled_mapping& fields);

struct completion_values {
  /// To be indexed as they stand. None is longer than `max_term_bytes`.
  std::vector<std::string> terms;
  /// The strings among the value, for multi-fields. One that is a completion too takes the whole
  /// value instead.
  std::vector<const json_value*> inputs;
  /// Whether an input was left out for being blank, so that the field belongs in `_ignored`.
  bool has_blank = false;
};

/// Reads a string, an object, an array of those, or null. `value` lies within `document`, the root
/// of the source, where the paths of contexts lead. Throws a 400.
[[nodiscard]] completion_values read_completion(const field_mapping& field, const json_value& value,
                                                const json_value& document,
                                                const compiled_mapping& fields);

}  // namespace troupe
