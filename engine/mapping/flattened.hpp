#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <memory>
#include <string_view>

// A `flattened` field holds each value twice: as its own term, and after the value's key and a zero
// byte in a hidden field. A key is a dotted path.
namespace troupe {

class json_value;
class mapping;

/// The mapping for a request to hold and to read its queries by. `mapping::find` keeps a field for
/// each key that it is asked for, so once there are many this gives an equal mapping without any.
[[nodiscard]] std::shared_ptr<const mapping> mapping_for_request(
    std::shared_ptr<const mapping> fields);

using leaf_visitor = absl::FunctionRef<void(std::string_view key, const json_value& leaf)>;

/// Calls `visit` with each scalar in `value`, whose own key is `key`, and returns how deep objects
/// are nested in it.
std::size_t for_each_leaf(std::string_view key, const json_value& value, leaf_visitor visit);

}  // namespace troupe
