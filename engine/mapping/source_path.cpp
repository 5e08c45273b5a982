#include "engine/mapping/source_path.hpp"

#include "engine/base/json.hpp"

namespace troupe {

void for_each_at(const json_value& object, std::string_view path,
                 absl::FunctionRef<void(const json_value&, std::string_view rest_of_key)> visit) {
  if (object.is(json_kind::array)) {
    for (const json_value& element : object)
      for_each_at(element, path, visit);
    return;
  }
  if (path.empty())
    return visit(object, {});
  for (const json_value& member : object) {
    if (member.key().empty())
      continue;
    if (member.key() == path)
      for_each_at(member, {}, visit);
    else if (const auto rest_of_path = path_below(member.key(), path); !rest_of_path.empty())
      for_each_at(member, rest_of_path, visit);
    else if (const auto rest_of_key = path_below(path, member.key()); !rest_of_key.empty())
      visit(member, rest_of_key);
  }
}

std::vector<const json_value*> scalars_at(const json_value& source, std::string_view path) {
  std::vector<const json_value*> found;
  for_each_at(source, path, [&found](const json_value& value, std::string_view rest_of_key) {
    if (rest_of_key.empty() && value.is_scalar() && !value.is(json_kind::null))
      found.push_back(&value);
  });
  return found;
}

}  // namespace troupe
