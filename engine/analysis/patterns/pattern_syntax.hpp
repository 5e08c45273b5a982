#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace troupe {

/// One regular expression, spelled for two engines.
struct pattern_spellings {
  std::string icu;
  /// Nothing if RE2 would give it another meaning. RE2 may also refuse it.
  std::optional<std::string> re2;
};

/// Spells out what Java means by `\w`, `\b`, `\p{Alpha}`, `.` and the like. With `unicode_classes`
/// those keep ICU's meaning, as under Java's flag `UNICODE_CHARACTER_CLASS`.
[[nodiscard]] pattern_spellings respell_java_pattern(std::string_view pattern, bool has_flags,
                                                     bool unicode_classes);

}  // namespace troupe
