#include "engine/mapping/index_sort.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <string>
#include <string_view>

#include "engine/base/error.hpp"
#include "engine/mapping/field_mapping.hpp"
#include "engine/mapping/mapping.hpp"
#include "engine/mapping/sort_values.hpp"
#include "engine/mapping/value_mode.hpp"

namespace troupe {
namespace {

/// One for each field. Empty where the setting is absent.
std::vector<std::string> choices(const settings& all, std::string_view key,
                                 const std::vector<std::string>& names) {
  std::vector<std::string> given = all.list(key);
  if (!given.empty() && given.size() != names.size())
    throw error{errors::illegal_argument, "index.sort.field:[{}] {}:[{}], size mismatch",
                absl::StrJoin(names, ", "), key, absl::StrJoin(given, ", ")};
  given.resize(names.size());
  return given;
}

const field_mapping& sort_field(const mapping& fields, const std::string& name) {
  const field_mapping* field = fields.find(name);
  if (field == nullptr)
    throw error{errors::illegal_argument, "unknown index sort field:[{}]", name};
  if (is_metadata_field(name) || !field->term_prefix.empty())
    throw error{errors::illegal_argument, "invalid index sort field:[{}]", name};
  if (field->name != name)
    throw error{errors::illegal_argument, "Cannot use alias [{}] as an index sort field", name};
  if (!field->nested_path.empty())
    throw error{errors::illegal_argument,
                "cannot apply index sort to field [{}] under nested object [{}]", name,
                field->nested_path};
  if (!field->doc_values || field->layout.column == column_kind::none)
    throw error{errors::illegal_argument, "docvalues not found for index sort field:[{}]", name};
  require_sortable(*field);
  return *field;
}

bool read_descending(const std::string& order) {
  const std::string name = absl::AsciiStrToLower(order);
  if (!name.empty() && name != "asc" && name != "desc")
    throw error{errors::illegal_argument, "Illegal sort order:{}", order};
  return name == "desc";
}

bool read_use_greatest(const std::string& name, bool descending) {
  if (name.empty())
    return descending;
  const std::optional<value_mode> mode = value_mode_named(name);
  if (mode != value_mode::min && mode != value_mode::max)
    throw error{errors::illegal_argument, "Illegal index sort mode:[{}], must be one of [MAX, MIN]",
                absl::AsciiStrToUpper(name)};
  return mode == value_mode::max;
}

bool read_missing_first(const std::string& missing) {
  if (!missing.empty() && missing != "_first" && missing != "_last")
    throw error{errors::illegal_argument,
                "Illegal missing value:[{}], must be one of [_last, _first]", missing};
  return missing == "_first";
}

}  // namespace

std::vector<index_sort_key> index_sort_of(const mapping& fields) {
  constexpr std::string_view prefix = "index.sort.";
  const settings& all = fields.index_settings();
  if (const auto first = all.entries().lower_bound(prefix);
      first == all.entries().end() || !first->first.starts_with(prefix))
    return {};
  const std::vector<std::string> names = all.list("index.sort.field");
  const std::vector<std::string> orders = choices(all, "index.sort.order", names);
  const std::vector<std::string> modes = choices(all, "index.sort.mode", names);
  const std::vector<std::string> missing = choices(all, "index.sort.missing", names);
  std::vector<index_sort_key> keys;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const bool descending = read_descending(orders[i]);
    keys.push_back({&sort_field(fields, names[i]), descending,
                    read_use_greatest(modes[i], descending), read_missing_first(missing[i])});
  }
  return keys;
}

}  // namespace troupe
