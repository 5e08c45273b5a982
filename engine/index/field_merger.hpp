#pragma once

#include <absl/functional/function_ref.h>

#include <string_view>

#include "engine/index/format/segment_file.hpp"
#include "engine/index/merge_order.hpp"

namespace troupe {

/// Adds the field `name` to `file`, unless only deleted documents have it. Calls `may_throw` often.
void merge_field(std::string_view name, const merge_order& order,
                 absl::FunctionRef<void()> may_throw, segment_file_writer& file);

}  // namespace troupe
