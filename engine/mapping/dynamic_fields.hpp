#pragma once

#include <string>
#include <string_view>

#include "engine/mapping/compiled_mapping.hpp"
#include "engine/mapping/parameters.hpp"

namespace troupe {

class json_value;

/// Guesses the definitions of the fields that one document adds to a mapping.
class dynamic_fields {
public:
  explicit dynamic_fields(const compiled_mapping& fields) noexcept : fields_(fields) {}

  /// Notes `value` under `name`, of which `parent` maps no part. Throws a 400 if the name is
  /// invalid, or if the document has given the same field another type.
  void add(const object_mapping& parent, std::string_view name, const json_value& value);

  [[nodiscard]] bool empty() const noexcept { return count_ == 0; }
  /// A mapping update.
  [[nodiscard]] std::string json() const;

private:
  definition& place_of(const object_mapping& object);
  void add_value(definition& parent, std::string_view path, std::string_view name,
                 const json_value& value);
  [[nodiscard]] definition guess(const json_value& scalar) const;

  const compiled_mapping& fields_;
  definition added_{std::string{root_type}};
  std::size_t count_ = 0;
};

}  // namespace troupe
