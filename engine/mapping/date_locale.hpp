#pragma once

#include <memory>
#include <string_view>

#include "engine/base/date_names.hpp"

namespace troupe {

/// The names of months and weekdays in a locale such as `de` or `fr-CA`. Null for the root locale,
/// whose names are English. Throws a 400 for an unknown language.
[[nodiscard]] std::shared_ptr<const date_names> date_names_in(std::string_view locale);

}  // namespace troupe
