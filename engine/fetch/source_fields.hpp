#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/date_format.hpp"

namespace troupe {

class json_value;
class json_writer;
class mapping;
class named_values;
struct field_mapping;

/// Reads the values of fields from a source, in one pass however many there are, and spells them as
/// their mappings do. Those of nested documents are grouped by document. Borrows the mapping.
class source_fields {
public:
  /// For the sources of root documents, or of those at `nested_path`.
  source_fields(const mapping& fields, std::string_view nested_path)
      : fields_(fields), nested_path_(nested_path) {}

  /// Asks for `field`, to be shown as `name`. Throws a 400 if it has no use for `format`.
  void want(std::string_view name, const field_mapping& field, std::string_view format);
  /// Asks for the values whose paths match `pattern` and are not mapped.
  void want_unmapped(std::string_view pattern) { unmapped_.emplace_back(pattern); }

  [[nodiscard]] bool empty() const noexcept { return readers_.empty() && unmapped_.empty(); }

  /// Values that the mapping did not index go to `ignored`.
  [[nodiscard]] named_values read(const json_value& source, named_values& ignored) const;

private:
  class walk;

  struct wanted_field {
    /// One JSON value, or nothing for null. Throws a 400 for a value that was not indexed.
    [[nodiscard]] std::string spell(const json_value& written) const;
    void write_range(json_writer& out, const json_value& range) const;

    std::string name;
    const field_mapping* field;
    std::optional<date_format> dates{};
    bool as_wkt = false;
  };

  const mapping& fields_;
  std::string nested_path_;
  /// By the field in whose place the values lie.
  absl::flat_hash_map<const field_mapping*, std::vector<wanted_field>> readers_;
  std::vector<std::string> unmapped_;
};

}  // namespace troupe
