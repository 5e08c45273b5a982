#include "engine/base/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/split.hpp"
#include "engine/base/units.hpp"

namespace troupe {
namespace {

constexpr error_kind bad_settings{"settings_exception", 400};
constexpr std::size_t max_key_bytes = 512;

settings::value leaf_value(const std::string& key, const json_value& leaf) {
  if (leaf.is(json_kind::null))
    return {};
  if (leaf.is_scalar())
    return std::string{leaf.text()};
  std::vector<std::string> items;
  for (const json_value& item : leaf) {
    if (!item.is_scalar() || item.is(json_kind::null))
      throw error(bad_settings, "the list of setting [{}] may hold only values, but has [{}]", key,
                  item.token_name());
    items.emplace_back(item.text());
  }
  return items;
}

void flatten(const json_value& object, const std::string& prefix, settings::entry_map& out) {
  for (const json_value& member : object) {
    const std::string key = prefix + std::string{member.key()};
    if (key.size() > max_key_bytes)
      throw error(bad_settings, "setting [{:.60}...] has a name of over {} bytes", key,
                  max_key_bytes);
    if (member.is(json_kind::object))
      flatten(member, key + '.', out);
    else if (!out.emplace(key, leaf_value(key, member)).second)
      throw error(bad_settings, "duplicate settings key [{}]", key);
  }
}

std::optional<std::string_view> find_text(const settings::entry_map& entries,
                                          std::string_view key) {
  const auto found = entries.find(key);
  if (found == entries.end() || std::holds_alternative<std::monostate>(found->second))
    return std::nullopt;
  if (const auto* text = std::get_if<std::string>(&found->second))
    return *text;
  throw error(errors::illegal_argument, "setting [{}] takes one value, but got the list [{}]", key,
              fmt::join(std::get<std::vector<std::string>>(found->second), ", "));
}

std::vector<std::string> split_at_commas(std::string_view text) {
  std::vector<std::string> items;
  while (!text.empty()) {
    const auto item = take_until(',', text);
    if (const auto first = item.find_first_not_of(' '); first != std::string_view::npos)
      items.emplace_back(item.substr(first, item.find_last_not_of(' ') - first + 1));
  }
  return items;
}

}  // namespace

settings settings::from_json(const json_value& object) {
  entry_map entries;
  flatten(object.as_object(), "", entries);
  return settings{std::move(entries)};
}

bool settings::contains(std::string_view key) const {
  return entries_.contains(key);
}

void settings::set(std::string key, value new_value) {
  entries_.insert_or_assign(std::move(key), std::move(new_value));
}

void settings::erase(std::string_view key) {
  if (const auto found = entries_.find(key); found != entries_.end())
    entries_.erase(found);
}

settings settings::under(std::string_view prefix) const {
  entry_map found;
  for (auto at = entries_.lower_bound(prefix);
       at != entries_.end() && at->first.starts_with(prefix); ++at)
    found.emplace_hint(found.end(), at->first.substr(prefix.size()), at->second);
  return settings{std::move(found)};
}

std::vector<std::string> settings::group_names() const {
  std::vector<std::string> names;
  names.reserve(entries_.size());
  for (const auto& entry : entries_)
    names.push_back(entry.first.substr(0, entry.first.find('.')));
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

std::string_view settings::text(std::string_view key, std::string_view fallback) const {
  return find_text(entries_, key).value_or(fallback);
}

std::vector<std::string> settings::list(std::string_view key) const {
  if (const auto found = entries_.find(key); found != entries_.end()) {
    if (const auto* items = std::get_if<std::vector<std::string>>(&found->second))
      return *items;
  }
  return split_at_commas(text(key));
}

bool settings::boolean(std::string_view key, bool fallback) const {
  const auto found = find_text(entries_, key);
  return found ? parse_boolean(*found, key) : fallback;
}

std::int64_t settings::integer(std::string_view key, std::int64_t fallback) const {
  const auto found = find_text(entries_, key);
  return found ? parse_integer(*found, key) : fallback;
}

double settings::real(std::string_view key, double fallback) const {
  const auto found = find_text(entries_, key);
  return found ? parse_real(*found, key) : fallback;
}

std::int64_t settings::bytes(std::string_view key, std::int64_t fallback) const {
  const auto found = find_text(entries_, key);
  return found ? parse_bytes(*found, key) : fallback;
}

std::chrono::nanoseconds settings::duration(std::string_view key,
                                            std::chrono::nanoseconds fallback) const {
  const auto found = find_text(entries_, key);
  return found ? parse_duration(*found, key) : fallback;
}

}  // namespace troupe
