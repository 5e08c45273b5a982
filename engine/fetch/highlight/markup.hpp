#pragma once

#include <string>
#include <string_view>

#include "engine/fetch/highlight/fragments.hpp"

namespace troupe::highlighting {

/// A fragment as the client sees it: encoded, with tags around its marks. Marks that overlap share
/// one pair. The result points into `buffer`.
[[nodiscard]] std::string_view marked_up(const fragment& shown, const fragment_source& source,
                                         std::string& buffer);

}  // namespace troupe::highlighting
