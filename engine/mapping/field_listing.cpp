#include "engine/mapping/field_listing.hpp"

#include <algorithm>

#include "engine/base/wildcard.hpp"
#include "engine/mapping/compiled_mapping.hpp"
#include "engine/mapping/mapping.hpp"

namespace troupe {

std::vector<const field_mapping*> declared_fields(const mapping& fields, std::string_view pattern) {
  const compiled_mapping& compiled = fields.compiled();
  std::vector<const field_mapping*> found;
  if (pattern.find('*') == std::string_view::npos) {
    if (const field_mapping* field = compiled.find(pattern); field != nullptr && !field->is_hidden)
      found.push_back(field);
    return found;
  }
  for (const field_mapping& field : compiled.fields)
    if (!field.is_hidden && matches_wildcard(pattern, field.name))
      found.push_back(&field);
  std::ranges::sort(found, {}, &field_mapping::name);
  return found;
}

std::vector<const field_mapping*> source_fields_of(const mapping& fields,
                                                   const field_mapping& field) {
  const compiled_mapping& compiled = fields.compiled();
  const field_mapping* whole = &field;
  while (whole->is_multi_field)
    whole = compiled.find(std::string_view{whole->name}.substr(0, whole->name.rfind('.')));
  std::vector<const field_mapping*> found{whole};
  for (const field_mapping* origin : compiled.copied_fields)
    if (origin != whole && std::ranges::find(origin->copy_to, whole->name) != origin->copy_to.end())
      found.push_back(origin);
  return found;
}

}  // namespace troupe
