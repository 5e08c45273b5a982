#include "actors/cluster/names.hpp"

#include <unicode/locid.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <string>

#include "engine/base/split.hpp"

namespace troupe {
namespace {

/// Why neither an index nor an alias may have this name. Empty if they may.
std::string name_fault(std::string_view name) {
  constexpr std::size_t max_bytes = 255;
  if (name.empty())
    return "must not be empty";
  if (name.find_first_of(" \"*\\<|,>/?") != std::string_view::npos)
    return R"(must not contain the following characters [ , ", *, \, <, |, ,, >, /, ?])";
  if (const auto found = name.find_first_of("#:"); found != std::string_view::npos)
    return fmt::format("must not contain '{}'", name[found]);
  if (name.find_first_of("_-+") == 0)
    return "must not start with '_', '-', or '+'";
  if (name.size() > max_bytes)
    return fmt::format("index name is too long, ({} > {})", name.size(), max_bytes);
  if (name == "." || name == "..")
    return "must not be '.' or '..'";
  return {};
}

bool is_lowercase(std::string_view name) {
  const auto text = icu::UnicodeString::fromUTF8(name);
  return icu::UnicodeString{text}.toLower(icu::Locale::getRoot()) == text;
}

}  // namespace

error invalid_index_name(std::string_view name, std::string_view why) {
  return error({"invalid_index_name_exception", 400}, "Invalid index name [{}], {}", name, why)
      .with("index_uuid", "_na_")
      .with("index", std::string{name});
}

error invalid_alias_name(std::string_view name, std::string_view why) {
  return {{"invalid_alias_name_exception", 400}, "Invalid alias name [{}]: {}", name, why};
}

void check_index_name(std::string_view name) {
  if (const std::string fault = name_fault(name); !fault.empty())
    throw invalid_index_name(name, fault);
  if (!is_lowercase(name))
    throw invalid_index_name(name, "must be lowercase");
}

void check_alias_name(std::string_view name) {
  if (const std::string fault = name_fault(name); !fault.empty())
    throw invalid_alias_name(name, fault);
}

std::vector<std::string_view> split_list(std::string_view list, char separator) {
  std::vector<std::string_view> items;
  while (!list.empty()) {
    const auto item = take_until(separator, list);
    if (!item.empty())
      items.push_back(item);
  }
  return items;
}

}  // namespace troupe
