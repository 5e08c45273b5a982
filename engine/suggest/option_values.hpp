#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "engine/base/json.hpp"
#include "engine/suggest/suggest_request.hpp"

// What the parsers of the suggesters share. Each function throws a 400.
namespace troupe {

[[nodiscard]] std::uint32_t read_at_least(std::int64_t least, const json_value& option);
/// How many options or candidates are wanted.
[[nodiscard]] std::uint32_t read_option_count(const json_value& option);
[[nodiscard]] std::string_view read_text(std::size_t most_bytes, const json_value& option);
[[nodiscard]] float read_finite(const json_value& option);

/// `owner` is such as `[phrase][collate]`.
[[noreturn]] void refuse_option(std::string_view owner, const json_value& option);

// These return false for an option that is not theirs.
[[nodiscard]] bool read_option(const json_value& option, spelling_options& out);
[[nodiscard]] bool read_option(const json_value& option, phrase_options& out);
[[nodiscard]] bool read_option(const json_value& option, completion_options& out);

}  // namespace troupe
