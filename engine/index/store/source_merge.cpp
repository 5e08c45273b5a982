#include "engine/index/store/source_merge.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <charconv>

#include "engine/base/json_writer.hpp"

namespace troupe {
namespace {

/// Finds an object's members in constant time, however many it has.
class member_index {
public:
  explicit member_index(const json_value& object) : object_(object) {
    constexpr std::size_t few_members = 16;
    if (object.size() > few_members)
      for (const json_value& member : object)
        members_.emplace(member.key(), &member);
  }

  [[nodiscard]] const json_value* find(std::string_view key) const {
    if (members_.empty())
      return object_.find(key);
    const auto found = members_.find(key);
    return found == members_.end() ? nullptr : found->second;
  }

private:
  const json_value& object_;
  absl::flat_hash_map<std::string_view, const json_value*> members_;
};

/// As in Elasticsearch, `1.0` is `1.00`, but not `1`.
bool same_number(std::string_view left, std::string_view right) {
  const auto read_fraction = [](std::string_view text, double& number) {
    return text.find_first_of(".eE") != std::string_view::npos &&
           std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc{};
  };
  double first = 0;
  double second = 0;
  return left == right ||
         (read_fraction(left, first) && read_fraction(right, second) && first == second);
}

bool same_value(const json_value& left, const json_value& right) {
  if (left.kind() != right.kind() || left.size() != right.size())
    return false;
  if (left.is(json_kind::array))
    return std::equal(left.begin(), left.end(), right.begin(), same_value);
  if (left.is(json_kind::object)) {
    const member_index others{right};
    return std::all_of(left.begin(), left.end(), [&](const json_value& member) {
      const json_value* other = others.find(member.key());
      return other != nullptr && same_value(member, *other);
    });
  }
  return left.is(json_kind::number) ? same_number(left.text(), right.text())
                                    : left.text() == right.text();
}

/// Returns whether anything changed.
bool write_merged(json_writer& out, const json_value& source, const json_value& changes) {
  bool changed = false;
  out.begin_object();
  const member_index changed_members{changes};
  for (const json_value& member : source) {
    const json_value* change = changed_members.find(member.key());
    out.key(member.key());
    if (change == nullptr) {
      out.compact(member);
    } else if (member.is(json_kind::object) && change->is(json_kind::object)) {
      changed = write_merged(out, member, *change) || changed;
    } else {
      changed = changed || !same_value(member, *change);
      out.compact(*change);
    }
  }
  const member_index old_members{source};
  for (const json_value& change : changes) {
    if (old_members.find(change.key()) == nullptr) {
      changed = true;
      out.key(change.key()).compact(change);
    }
  }
  out.end_object();
  return changed;
}

}  // namespace

merged_source merge_sources(const json_value& source, const json_value& changes) {
  merged_source merged;
  merged.json.reserve(source.raw().size() + changes.raw().size());
  json_writer out{merged.json};
  merged.changed = write_merged(out, source.as_object(), changes.as_object());
  return merged;
}

}  // namespace troupe
