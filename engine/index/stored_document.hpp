#pragma once

#include <string_view>

namespace troupe {

/// What a segment stores of a root document. A part that the document lacks is empty.
struct stored_document {
  std::string_view id;
  std::string_view routing;
  std::string_view source;
  std::string_view stored_fields;
};

}  // namespace troupe
