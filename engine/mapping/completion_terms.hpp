#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The parts of the terms that `completion.hpp` lays out.
namespace troupe {

class analyzer;
struct completion_mapping;

inline constexpr char context_end = '\x1D';
inline constexpr char token_separator = '\x1F';
inline constexpr char reading_end = '\0';

/// The ways to read `text`: its tokens along each path through their graph, joined as the mapping
/// says. None if it has no tokens. Throws a 400 if there are too many.
[[nodiscard]] std::vector<std::string> readings_of(std::string_view text, const analyzer& splitter,
                                                   const completion_mapping& options);

/// The `context` of a term. Throws a 400 if `value` has a reserved character.
[[nodiscard]] std::string context_key(std::size_t place, std::string_view value);

/// `context` is empty in a field without contexts.
[[nodiscard]] std::string completion_term(std::string_view context, std::string_view reading,
                                          std::string_view input, std::uint32_t weight);

/// Needs a field with contexts.
[[nodiscard]] std::string_view context_of(std::string_view term) noexcept;
[[nodiscard]] std::string_view input_of(std::string_view term) noexcept;

/// Throws a 400 if `text` has one of the `reserved` characters. `what` names the text.
void refuse_reserved(std::string_view what, std::string_view text, std::string_view reserved);

}  // namespace troupe
