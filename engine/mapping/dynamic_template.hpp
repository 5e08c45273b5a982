#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/mapping/definition.hpp"

namespace re2 {
class RE2;
}

namespace troupe {

struct mapping_settings;

/// What a new field's first value looks like.
enum class detected_type : std::uint8_t { object, string, whole, real, boolean, date, binary };

/// The type that such a value gets if no template matches it.
[[nodiscard]] std::string_view default_type_of(detected_type detected) noexcept;

/// One element of `dynamic_templates`: which new fields it is for, and how it maps them.
class dynamic_template {
public:
  /// Takes `{"name":{…}}`. Throws a 400 if it is invalid, or maps none of the types that it
  /// matches.
  dynamic_template(const json_value& entry, const mapping_settings& index);

  [[nodiscard]] bool matches(std::string_view path, detected_type detected) const;
  /// Throws a 400 if the name or the type makes the mapping invalid.
  [[nodiscard]] definition define(const std::string& path, detected_type detected) const;

private:
  /// Wildcard patterns, or regular expressions.
  class name_patterns {
  public:
    name_patterns() = default;
    /// `given` may be null.
    name_patterns(const json_value* given, bool are_regular);

    [[nodiscard]] bool empty() const noexcept { return wildcards_.empty() && expressions_.empty(); }
    [[nodiscard]] bool match(std::string_view name) const;

  private:
    std::vector<std::string> wildcards_;
    std::vector<std::shared_ptr<const re2::RE2>> expressions_;
  };

  void choose_types(const json_value& rules);
  void check_mapping(const json_value& entry, const mapping_settings& index) const;

  name_patterns match_;
  name_patterns unmatch_;
  name_patterns path_match_;
  name_patterns path_unmatch_;
  std::vector<detected_type> types_;
  /// JSON with placeholders, and always with a `type`.
  std::string mapping_;
};

}  // namespace troupe
