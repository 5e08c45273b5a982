#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace troupe {

/// A finite number, perhaps with white space around it.
[[nodiscard]] std::optional<double> read_coordinate(std::string_view text) noexcept;

/// The numbers of `POINT (1 2)` or `BBOX (1, 2, 4, 3)`, given the shape's name and what separates
/// them. Nothing if the text is not that, or has more than four.
[[nodiscard]] std::optional<std::vector<double>> read_well_known_text(std::string_view text,
                                                                      std::string_view shape,
                                                                      char separator);

}  // namespace troupe
