#pragma once

#include <optional>
#include <string_view>

namespace troupe {

/// The stop words of a language such as `french`, with spaces between. `none` has an empty list.
[[nodiscard]] std::optional<std::string_view> stop_words_of(std::string_view language) noexcept;

}  // namespace troupe
