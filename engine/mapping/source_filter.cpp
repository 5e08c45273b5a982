#include "engine/mapping/source_filter.hpp"

#include <algorithm>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/wildcard.hpp"

namespace troupe {
namespace {

using pattern_list = std::vector<std::string>;

/// Whether a pattern matches `path`, or a parent of it that ends at `from` or later.
bool any_matches(const pattern_list& patterns, std::string_view path, std::size_t from) {
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    for (auto dot = path.find('.', from); dot != std::string_view::npos;
         dot = path.find('.', dot + 1))
      if (matches_wildcard(pattern, path.substr(0, dot)))
        return true;
    return matches_wildcard(pattern, path);
  });
}

/// Whether a pattern could match some path that begins with `prefix`.
bool any_reaches(const pattern_list& patterns, std::string_view prefix) {
  return std::ranges::any_of(patterns, [prefix](std::string_view pattern) {
    const std::string_view head = pattern.substr(0, pattern.find('*'));
    return head.starts_with(prefix) || (head.size() < pattern.size() && prefix.starts_with(head));
  });
}

/// Writes each part as if it were wanted, and takes it back if nothing in it was.
class filtered_copy {
public:
  explicit filtered_copy(const source_filter& filter) noexcept : filter_(filter) {}

  [[nodiscard]] std::string run(const json_value& source) && {
    out_.reserve(source.raw().size());
    copy_children(source, filter_.includes.empty());
    return std::move(out_);
  }

private:
  /// Copies an object or an array, and returns whether anything is left in it.
  bool copy_children(const json_value& container, bool included) {
    const bool is_object = container.is(json_kind::object);
    out_ += is_object ? '{' : '[';
    bool any = false;
    for (const json_value& child : container) {
      const std::size_t mark = out_.size();
      if (any)
        out_ += ',';
      if (is_object ? copy_member(child, included) : copy_value(child, included))
        any = true;
      else
        out_.resize(mark);
    }
    out_ += is_object ? '}' : ']';
    return any;
  }

  bool copy_value(const json_value& value, bool included) {
    if (!value.is_scalar())
      return copy_children(value, included);
    out_ += value.raw();
    return included;
  }

  bool copy_member(const json_value& member, bool included) {
    const std::size_t parent_size = path_.size();
    path_ += member.key();
    included = included || any_matches(filter_.includes, path_, parent_size);
    const bool excluded = any_matches(filter_.excludes, path_, parent_size);
    path_ += '.';
    bool kept = false;
    if (!excluded && (included || any_reaches(filter_.includes, path_))) {
      json_writer writer{out_};
      writer.key(member.key());
      if (included && !any_reaches(filter_.excludes, path_))
        writer.compact(member);
      else
        kept = copy_value(member, included);
      kept = kept || included;
    }
    path_.resize(parent_size);
    return kept;
  }

  const source_filter& filter_;
  std::string path_;
  std::string out_;
};

[[noreturn]] void refuse(const json_value& value) {
  throw error{errors::parsing, "Unknown key for a {} in [{}].", value.token_name(), value.key()};
}

pattern_list patterns_of(const json_value& value) {
  const auto is_string = [](const json_value& each) { return each.is(json_kind::string); };
  if (!is_string(value) && !(value.is(json_kind::array) && std::ranges::all_of(value, is_string)))
    refuse(value);
  return value.as_texts();
}

}  // namespace

source_filter source_filter::from_json(const json_value& value) {
  if (value.is(json_kind::boolean))
    return {.enabled = value.as_bool()};
  if (!value.is(json_kind::object))
    return {.includes = patterns_of(value)};
  source_filter filter;
  for (const json_value& member : value) {
    if (member.key() == "includes" || member.key() == "include")
      filter.includes = patterns_of(member);
    else if (member.key() == "excludes" || member.key() == "exclude")
      filter.excludes = patterns_of(member);
    else if (member.key() != "exclude_vectors" || !member.is(json_kind::boolean))
      refuse(member);
  }
  return filter;
}

std::string source_filter::apply(std::string_view source) const {
  if (includes.empty() && excludes.empty())
    return std::string{source};
  return apply(json_document{source}.root());
}

std::string source_filter::apply(const json_value& source) const {
  return filtered_copy{*this}.run(source);
}

}  // namespace troupe
