#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

class mapping;

/// What `_field_caps` is asked.
struct capabilities_request {
  /// Names, in which `*` is a wildcard.
  std::vector<std::string> fields{};
  /// If not empty, the only types to list.
  std::vector<std::string> types{};
  /// `+metadata`, `-metadata`, `-nested`, `-multifield` and `-parent`.
  std::vector<std::string> filters{};
  bool include_unmapped = false;

  /// Throws a 400 if it names no field, or an unknown filter.
  void check() const;
};

struct named_mapping {
  std::string_view index;
  const mapping* fields;
};

/// The reply: for each field and each of its types, what the indices let it do. `indices` are
/// ordered by name.
[[nodiscard]] std::string describe_capabilities(const capabilities_request& request,
                                                std::span<const named_mapping> indices);

}  // namespace troupe
