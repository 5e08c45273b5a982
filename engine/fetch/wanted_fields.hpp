#pragma once

#include <vector>

#include "engine/fetch/field_request.hpp"

namespace troupe {

struct wanted_fields {
  /// `fields`.
  std::vector<field_request> from_source;
  /// `docvalue_fields`.
  std::vector<field_request> from_columns;
};

}  // namespace troupe
