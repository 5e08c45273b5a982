#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

class json_value;
class json_writer;

/// No path has more parts, whatever the settings say, so that any mapping can be read back.
inline constexpr std::size_t max_path_parts = 90;

/// What a mapping says of one field or object, before any name in it is resolved.
struct definition {
  [[nodiscard]] bool is_object() const noexcept;
  /// Whether it is the root's `_source` or `_routing`.
  [[nodiscard]] bool is_metadata() const noexcept { return type.starts_with('_') && !is_object(); }
  [[nodiscard]] bool has(std::string_view name) const { return parameters.contains(name); }

  /// A parameter's value, or else its default. Empty if that is null.
  [[nodiscard]] std::string_view json(std::string_view name) const;
  [[nodiscard]] bool flag(std::string_view name) const { return json(name) == "true"; }
  [[nodiscard]] std::uint32_t count(std::string_view name) const;
  [[nodiscard]] std::string text(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view name) const;

  std::string type;
  /// Those that were given, as canonical JSON.
  std::map<std::string, std::string, std::less<>> parameters{};
  /// An object's properties, or a field's multi-fields. The root also has `_source` and `_routing`
  /// here, if they were given.
  std::map<std::string, definition, std::less<>> children{};
};

/// Reads a whole mapping. Throws a 400 for whatever is wrong regardless of the index's settings.
[[nodiscard]] definition read_definition(const json_value& root);

/// The same for one field or object.
[[nodiscard]] definition read_field(const json_value& body, const std::string& path);

/// Throws a 400 if `path` has more than `max_path_parts`.
void require_shallow(std::string_view path);

/// Merges `update` into `base`, which is at `path`. Throws `errors::illegal_argument` if they
/// conflict, leaving `base` half changed.
void merge_definition(definition& base, const definition& update, std::string_view path);

/// Merges `child` into `parent` under a name that may have dots, adding the objects between.
void add_child(definition& parent, std::string_view parent_path, std::string_view name,
               definition child);

void write_definition(json_writer& out, const definition& written, bool include_defaults = false);

[[nodiscard]] std::string join_path(std::string_view parent, std::string_view name);

}  // namespace troupe
