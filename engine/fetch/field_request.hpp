#pragma once

#include <string>
#include <vector>

namespace troupe {

class json_value;

/// An element of `fields` or `docvalue_fields`.
struct field_request {
  /// A name, in which `*` is a wildcard.
  std::string pattern;
  std::string format{};
  bool include_unmapped = false;

  bool operator==(const field_request&) const = default;
};

/// Replaces `out` by what `list`, the value of `fields` or `docvalue_fields`, asks for. Throws a
/// 400.
void parse_field_requests(const json_value& list, std::vector<field_request>& out);

}  // namespace troupe
