#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/analysis/index_analysis.hpp"
#include "engine/base/date_format.hpp"
#include "engine/base/settings.hpp"
#include "engine/mapping/definition.hpp"
#include "engine/mapping/dynamic_template.hpp"
#include "engine/mapping/field_mapping.hpp"
#include "engine/mapping/source_filter.hpp"

namespace troupe {

class flattened_keys;

/// What becomes of a field that is not mapped.
enum class dynamic_mode : std::uint8_t { add, ignore, refuse };

/// Abseil hashes its own `string_view` inline, but the standard one through a slower call.
struct name_hash {
  [[nodiscard]] std::size_t operator()(std::string_view name) const noexcept {
    return absl::Hash<absl::string_view>{}({name.data(), name.size()});
  }
};

struct object_mapping {
  /// One of the two is set.
  struct member {
    const field_mapping* field = nullptr;
    const object_mapping* object = nullptr;
  };

  /// Empty for the root.
  std::string path;
  const object_mapping* parent = nullptr;
  dynamic_mode dynamic = dynamic_mode::add;
  bool enabled = true;
  bool nested = false;
  bool include_in_parent = false;
  /// False where `include_in_parent` already leads to the root.
  bool include_in_root = false;
  absl::flat_hash_map<std::string_view, member, name_hash> members{};
};

/// What a mapping takes from its index's settings. Shared by the mappings merged from it.
struct mapping_settings {
  /// Throws a 400 for an invalid setting.
  explicit mapping_settings(const settings& index_settings);

  /// Throws `errors::illegal_argument` if a whole mapping passes one of the limits.
  void check_limits(const definition& root) const;

  settings all;
  index_analysis analysis;
  std::map<std::string, similarity_options, std::less<>> similarities;
  /// The defaults of the parameters of these names.
  bool coerce;
  bool ignore_malformed;
  std::uint32_t ignore_above;
  std::size_t max_fields;
  std::size_t max_depth;
  std::size_t max_nested_fields;
  std::size_t max_nested_objects;
  std::size_t max_name_length;
};

/// A definition with its names resolved, laid out for parsing documents. It points into itself.
struct compiled_mapping {
  /// Throws a 400 if the definition names what the settings lack.
  compiled_mapping(std::shared_ptr<const mapping_settings> index_settings, definition whole);
  compiled_mapping(const compiled_mapping&) = delete;
  compiled_mapping& operator=(const compiled_mapping&) = delete;

  [[nodiscard]] const object_mapping& root() const noexcept { return objects.front(); }
  /// By the name that it is declared with, so an alias is found as itself.
  [[nodiscard]] const field_mapping* find(std::string_view name) const noexcept {
    const auto found = fields_by_name.find(name);
    return found == fields_by_name.end() ? nullptr : found->second;
  }
  /// Of a field or an object. Null for a metadata field, and one that another field implies.
  [[nodiscard]] const definition* definition_of(std::string_view path) const noexcept;

  std::shared_ptr<const mapping_settings> index;
  definition defined;
  std::string json;
  std::deque<field_mapping> fields;
  std::deque<object_mapping> objects;
  absl::flat_hash_map<std::string_view, const field_mapping*, name_hash> fields_by_name;
  /// Those that have `copy_to`.
  std::vector<const field_mapping*> copied_fields;
  /// Null if no field is `flattened`.
  std::shared_ptr<flattened_keys> keys;
  std::vector<dynamic_template> templates;
  bool has_nested = false;
  bool routing_required = false;
  source_filter kept_source;
  bool numeric_detection = false;
  /// The formats by which a new string is taken for a date.
  std::vector<date_format> detected_dates;
};

/// Resolves one leaf of a definition, without its multi-fields and those that it implies.
[[nodiscard]] field_mapping compile_field(std::string name, const definition& defined,
                                          const mapping_settings& index);

/// How to store a field whose values are not analyzed.
[[nodiscard]] field_layout exact_layout(const field_mapping& field) noexcept;

}  // namespace troupe
