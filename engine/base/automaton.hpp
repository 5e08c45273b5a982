#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

namespace troupe {

struct automaton_options {
  bool case_insensitive = false;
  /// The optional operators of a regular expression, such as `COMPLEMENT|INTERVAL`.
  std::string_view flags = "ALL";
  std::uint32_t max_states = 10'000;
};

/// A deterministic automaton over the bytes of UTF-8. Immutable; any thread may call. Making one
/// throws a 400 if the pattern is invalid or needs too many states.
class automaton {
public:
  /// In Lucene's syntax.
  [[nodiscard]] static automaton from_regexp(std::string_view pattern,
                                             const automaton_options& options = {});
  /// With `*`, `?` and `\`.
  [[nodiscard]] static automaton from_wildcard(std::string_view pattern,
                                               const automaton_options& options = {});
  [[nodiscard]] static automaton from_prefix(std::string_view prefix,
                                             const automaton_options& options = {});

  [[nodiscard]] bool accepts(std::string_view text) const noexcept;
  /// The size of the longest first part of `text` that it accepts, if there is one.
  [[nodiscard]] std::optional<std::size_t> longest_match(std::string_view text) const noexcept;
};

}  // namespace troupe
