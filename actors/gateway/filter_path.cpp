#include "actors/gateway/filter_path.hpp"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "actors/cluster/names.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/wildcard.hpp"

namespace troupe {
namespace {

using path = std::vector<std::string>;
/// The part of a path that is still to be matched.
using path_rest = std::span<const std::string>;

/// `\.` is a dot within a name.
path split_path(std::string_view text) {
  path names{""};
  for (const char each : text) {
    if (each != '.')
      names.back() += each;
    else if (names.back().ends_with('\\'))
      names.back().back() = '.';
    else
      names.emplace_back();
  }
  const auto says_no_more = [](const std::string& left, const std::string& right) {
    return left == "**" && right == "**";
  };
  names.erase(std::unique(names.begin(), names.end(), says_no_more), names.end());
  return names;
}

/// How far some paths have matched the names on the way down to a value.
class progress {
public:
  progress() = default;
  explicit progress(const std::vector<path>& paths) : rests_(paths.begin(), paths.end()) {}

  [[nodiscard]] bool complete() const { return std::ranges::any_of(rests_, &path_rest::empty); }
  [[nodiscard]] bool failed() const { return rests_.empty(); }

  /// A name with dots, such as that of an index or a flat setting, also counts as several names.
  [[nodiscard]] progress after(std::string_view name) const {
    progress whole = step(name);
    if (name.find('.') == std::string_view::npos)
      return whole;
    progress in_parts = *this;
    for (const std::string_view part : split_list(name, '.'))
      in_parts = in_parts.step(part);
    whole.rests_.insert(whole.rests_.end(), in_parts.rests_.begin(), in_parts.rests_.end());
    return whole;
  }

private:
  [[nodiscard]] progress step(std::string_view name) const {
    progress next;
    for (path_rest rest : rests_) {
      for (; !rest.empty() && rest.front() == "**"; rest = rest.subspan(1))
        next.rests_.push_back(rest);
      if (rest.empty())
        next.rests_.push_back(rest);
      else if (matches_wildcard(rest.front(), name))
        next.rests_.push_back(rest.subspan(1));
    }
    const auto place = [](path_rest rest) { return std::pair{rest.size(), rest.data()}; };
    std::ranges::sort(next.rests_, {}, place);
    const auto is_same = [&](path_rest left, path_rest right) {
      return place(left) == place(right);
    };
    next.rests_.erase(std::unique(next.rests_.begin(), next.rests_.end(), is_same),
                      next.rests_.end());
    return next;
  }

  std::vector<path_rest> rests_;
};

/// Appends what is left of `value`, and returns whether anything is.
bool filter(std::string& out, const json_value& value, const progress& include, bool included,
            const progress& exclude) {
  included = included || include.complete();
  if (exclude.complete() || (!included && include.failed()))
    return false;
  if (value.empty() || (included && exclude.failed())) {
    if (included)
      out += value.raw();
    return included;
  }
  const bool is_object = value.is(json_kind::object);
  out += is_object ? '{' : '[';
  const std::size_t opened = out.size();
  for (const json_value& child : value) {
    const std::size_t before = out.size();
    if (before != opened)
      out += ',';
    if (is_object)
      json_writer{out}.key(child.key());
    if (!(is_object
              ? filter(out, child, include.after(child.key()), included, exclude.after(child.key()))
              : filter(out, child, include, included, exclude)))
      out.resize(before);
  }
  const bool kept = out.size() != opened;
  out += is_object ? '}' : ']';
  return kept;
}

}  // namespace

std::string apply_filter_path(std::string_view json, std::string_view paths) {
  std::vector<path> includes;
  std::vector<path> excludes;
  for (std::string_view each : split_list(paths)) {
    each.remove_prefix(std::min(each.find_first_not_of(' '), each.size()));
    if (each.starts_with('-'))
      excludes.push_back(split_path(each.substr(1)));
    else
      includes.push_back(split_path(each));
  }
  const json_document document{json};
  std::string out;
  filter(out, document.root(), progress{includes}, includes.empty(), progress{excludes});
  return out.empty() ? "{}" : out;
}

}  // namespace troupe
