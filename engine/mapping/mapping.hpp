#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/settings.hpp"

namespace troupe {

class analyzer;
class index_analysis;
class json_writer;
struct compiled_mapping;
struct field_mapping;

/// The fields of an index, and the analyzers, similarities and limits that its settings give them.
/// Immutable, so make a new one when the settings change. Any thread may call.
class mapping {
public:
  /// `index_settings` has full keys (`index.analysis.…`). `json` is what goes under `mappings`, and
  /// may be empty. Throws a 400 if either is invalid.
  [[nodiscard]] static std::shared_ptr<const mapping> create(const settings& index_settings,
                                                             std::string_view json);

  /// The same for an earlier mapping's `json()`, which may pass limits that were lowered since.
  [[nodiscard]] static std::shared_ptr<const mapping> restore(const settings& index_settings,
                                                              std::string_view json);

  /// This mapping with the body of a `PUT _mapping`, or a dynamic update, merged in. Throws a 400
  /// if the update is invalid or conflicts. Nothing changed if the two `json()` are equal.
  [[nodiscard]] std::shared_ptr<const mapping> merge(std::string_view update) const;

  explicit mapping(std::unique_ptr<const compiled_mapping> compiled);
  ~mapping();

  /// As `GET _mapping` prints it under `mappings`. `create` makes the same mapping from it.
  [[nodiscard]] const std::string& json() const noexcept;

  /// A leaf, a multi-field or a metadata field such as `_id`, by its full name. Null if unmapped.
  [[nodiscard]] const field_mapping* find(std::string_view name) const noexcept;
  /// The fields whose full name matches `pattern`, in which `*` is a wildcard, ordered by name.
  /// Metadata fields are among them: see `is_metadata_field`.
  [[nodiscard]] std::vector<const field_mapping*> matching(std::string_view pattern) const;
  /// Writes `{"full_name":…,"mapping":{…}}`, as `GET _mapping/field` prints one field.
  void write_field(json_writer& out, const field_mapping& field, bool include_defaults) const;

  [[nodiscard]] bool routing_required() const noexcept;
  [[nodiscard]] bool source_enabled() const noexcept;
  [[nodiscard]] bool has_nested() const noexcept;
  /// Whether `path` is an object of type `nested`.
  [[nodiscard]] bool is_nested(std::string_view path) const noexcept;
  /// The innermost `nested` object around the object at `path`. Empty if that is the root.
  [[nodiscard]] std::string_view nested_parent(std::string_view path) const noexcept;
  /// The settings that it was made with, for the limits and defaults of requests.
  [[nodiscard]] const settings& index_settings() const noexcept;
  /// One of the index's own analyzers or a built-in one. Null if there is none of that name.
  [[nodiscard]] std::shared_ptr<const analyzer> find_analyzer(std::string_view name) const;
  [[nodiscard]] const index_analysis& analysis() const noexcept;

  /// For the document parser.
  [[nodiscard]] const compiled_mapping& compiled() const noexcept { return *compiled_; }

private:
  std::unique_ptr<const compiled_mapping> compiled_;
};

/// Whether the name is reserved for what is kept about a document, such as `_id` or `_source`.
[[nodiscard]] bool is_metadata_field(std::string_view name) noexcept;

}  // namespace troupe
