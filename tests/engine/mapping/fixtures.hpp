#pragma once

#include <fmt/core.h>

#include <memory>
#include <string>
#include <string_view>

#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/mapping/document_parser.hpp"
#include "engine/mapping/field_values.hpp"
#include "engine/mapping/sort_values.hpp"

namespace troupe {

inline std::string properties(std::string_view members) {
  return fmt::format(R"({{"properties":{{{}}}}})", members);
}

inline std::shared_ptr<const mapping> mapped(std::string_view members,
                                             std::string_view index = "{}") {
  return mapping::create(settings::from_json(json_document{index}.root()), properties(members));
}

inline parsed_document parsed(const mapping& fields, std::string_view source) {
  return std::get<parsed_document>(document_parser{}.parse(fields, {"1", "", source}));
}

/// Each value as `part:field=value`. A range is left to its bounds.
inline std::string values(const mapping& fields, std::string_view source) {
  const parsed_document document = parsed(fields, source);
  std::string listed;
  for (const field_value& value : document.values) {
    if (value.field->type == field_type::range)
      continue;
    listed += fmt::format("{}:{}=", value.part, value.field->name);
    json_writer out{listed};
    if (has_keys(value.field->type))
      write_given_key(out, *value.field, value.number);
    else
      write_term(out, value.field->type, document.text(value));
    listed += ' ';
  }
  std::erase(listed, '"');
  return listed;
}

/// The mapping once it has the fields that `source` adds.
inline std::string grown(const mapping& fields, std::string_view source) {
  const auto outcome = document_parser{}.parse(fields, {"1", "", source});
  return fields.merge(std::get<mapping_update>(outcome).json)->json();
}

/// The type of the error that `action` throws.
template <class Action>
std::string failure(Action action) {
  try {
    static_cast<void>(action());
  } catch (const error& refusal) {
    return refusal.type();
  }
  return "none";
}

}  // namespace troupe
