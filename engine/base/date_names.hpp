#pragma once

#include <string>
#include <vector>

namespace troupe {

/// The words of one language that dates are written with.
struct date_names {
  struct spellings {
    std::vector<std::string> brief;
    std::vector<std::string> full;
  };

  [[nodiscard]] static const date_names& english();

  spellings months;
  /// From Monday.
  spellings weekdays;
  spellings half_days;
};

}  // namespace troupe
