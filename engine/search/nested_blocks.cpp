#include "engine/search/nested_blocks.hpp"

#include "engine/index/format/field_reader.hpp"
#include "engine/index/segment.hpp"
#include "engine/mapping/field_mapping.hpp"

namespace troupe {

nested_blocks::nested_blocks(const segment& data)
    : nested_(data.nested() ? data.nested()->words().data() : nullptr),
      paths_(data.field(nested_path_field)) {
  if (paths_ != nullptr && paths_->summary_of_values().bounds.max > 0)
    levels_ = paths_->values();
}

std::optional<nested_level> nested_blocks::level_of(std::string_view path) const {
  if (path.empty())
    return root_level;
  if (paths_ == nullptr)
    return std::nullopt;
  term_cursor terms = paths_->terms();
  return terms.find(path) ? std::optional<nested_level>{terms.ordinal()} : std::nullopt;
}

}  // namespace troupe
