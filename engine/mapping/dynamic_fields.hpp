#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/mapping/compiled_mapping.hpp"
#include "engine/mapping/parameters.hpp"

namespace troupe {

class json_value;

/// Defines the fields that one document adds to a mapping, by its templates or else by guessing.
class dynamic_fields {
public:
  explicit dynamic_fields(const compiled_mapping& fields) noexcept : fields_(fields) {}

  /// Notes `value` under `name`, of which `parent` maps no part. Throws a 400 if the name is
  /// invalid, or if the document has given the same field another type.
  void add(const object_mapping& parent, std::string_view name, const json_value& value);
  /// Gives its value to a `constant_keyword` that has none.
  void set_constant(const field_mapping& field, std::string_view value);

  [[nodiscard]] bool empty() const noexcept { return count_ == 0; }
  /// Whether the document may add more once these are mapped. What lies within an object that a
  /// template defines, and what its fields copy, is left until then.
  [[nodiscard]] bool is_partial() const noexcept { return is_partial_; }
  /// A mapping update.
  [[nodiscard]] definition& added() noexcept { return added_; }

private:
  definition& place_of(const object_mapping& object);
  void add_value(definition& parent, std::string_view path, std::string_view name,
                 const json_value& value);
  void add_array(definition& parent, std::string_view path, std::string_view name,
                 const json_value& array);
  void keep(definition& parent, std::string_view path, std::string_view name, definition child);
  [[nodiscard]] std::optional<definition> from_template(const std::string& path,
                                                        detected_type detected);
  [[nodiscard]] definition define_scalar(const std::string& path, const json_value& scalar);

  const compiled_mapping& fields_;
  definition added_{std::string{root_type}};
  std::size_t count_ = 0;
  bool is_partial_ = false;
};

}  // namespace troupe
