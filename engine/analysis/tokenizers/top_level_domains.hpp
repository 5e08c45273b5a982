#pragma once

#include <string_view>

namespace troupe {

/// Those of the DNS root zone, in lower-case ASCII, with `|` between them.
[[nodiscard]] std::string_view top_level_domains() noexcept;

}  // namespace troupe
