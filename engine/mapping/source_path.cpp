#include "engine/mapping/source_path.hpp"

#include "engine/base/json.hpp"

namespace troupe {
namespace {

void collect(const json_value& value, std::string_view path,
             std::vector<const json_value*>& found) {
  if (value.is_scalar()) {
    if (path.empty() && !value.is(json_kind::null))
      found.push_back(&value);
    return;
  }
  for (const json_value& child : value) {
    const std::string_view name = child.key();
    if (value.is(json_kind::array))
      collect(child, path, found);
    else if (!path.empty() && path == name)
      collect(child, {}, found);
    else if (path.size() > name.size() && path.starts_with(name) && path[name.size()] == '.')
      collect(child, path.substr(name.size() + 1), found);
  }
}

}  // namespace

std::vector<const json_value*> scalars_at(const json_value& source, std::string_view path) {
  std::vector<const json_value*> found;
  collect(source, path, found);
  return found;
}

}  // namespace troupe
