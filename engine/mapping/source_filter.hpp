#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace troupe {

class json_value;

/// Which parts of `_source` are wanted. Patterns are dotted paths in which `*` is a wildcard; one
/// that matches an object stands for all that it holds. Excludes win over includes.
struct source_filter {
  /// Reads a request's `_source`: a boolean, a pattern, a list, or an object with `includes` and
  /// `excludes`. Throws `errors::parsing`.
  [[nodiscard]] static source_filter from_json(const json_value& value);

  /// Whether the source is wanted as it stands.
  [[nodiscard]] bool keeps_all() const noexcept {
    return enabled && includes.empty() && excludes.empty();
  }

  /// What the patterns leave of `source`, which is a JSON object. Values keep their spelling.
  [[nodiscard]] std::string apply(std::string_view source) const;
  [[nodiscard]] std::string apply(const json_value& source) const;

  bool operator==(const source_filter&) const = default;

  /// False if the reply should have no `_source` at all.
  bool enabled = true;
  /// Empty includes everything.
  std::vector<std::string> includes{};
  std::vector<std::string> excludes{};
};

}  // namespace troupe
