#include "actors/cluster/dated_names.hpp"

#include <utility>

#include "actors/cluster/names.hpp"
#include "engine/base/date_math.hpp"
#include "engine/base/split.hpp"
#include "engine/base/time_zone.hpp"

namespace troupe {
namespace {

[[noreturn]] void refuse(std::string_view text, std::string_view why) {
  throw error{errors::parse, "invalid dynamic name expression [{}]. {}", text, why};
}

/// `placeholder` is `math`, `math{format}` or `math{format|zone}`.
std::string print_placeholder(std::string_view placeholder, std::int64_t now) {
  std::string_view options = placeholder;
  const std::string_view math = take_until('{', options);
  std::string_view pattern = "uuuu.MM.dd";
  absl::TimeZone zone = absl::UTCTimeZone();
  if (math.size() < placeholder.size()) {
    if (!options.ends_with('}'))
      refuse(placeholder, "missing closing `}` for date math format");
    options.remove_suffix(1);
    pattern = take_until('|', options);
    if (pattern.empty())
      refuse(placeholder, "missing date format");
    if (!options.empty())
      zone = parse_time_zone(options);
  }
  const date_format format{pattern};
  return format.print(parse_date_math(math, format, now, {zone}), zone);
}

/// `name` is without its angle brackets.
void append_resolved(std::string& out, std::string_view name, std::int64_t now) {
  std::string placeholder;
  int depth = 0;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const bool escaped = name[at] == '\\' && at + 1 < name.size();
    const char next = name[escaped ? ++at : at];
    const int before = depth;
    if (!escaped && (next == '{' || next == '}'))
      depth += next == '{' ? 1 : -1;
    if (depth < 0 || depth > 2)
      refuse(name, fmt::format("invalid character at position [{}]. `{{` and `}}` are reserved "
                               "characters and should be escaped when used as part of the name",
                               at));
    if (before == 0 && depth == 0)
      out += next;
    else if (depth == 0)
      out += print_placeholder(std::exchange(placeholder, {}), now);
    else if (before > 0)
      placeholder += next;
  }
  if (depth > 0)
    refuse(name, "date math placeholder is open ended");
}

}  // namespace

void resolve_dated_names(std::string& names, const node_context& context) {
  if (names.find('<') == std::string::npos)
    return;
  const std::int64_t now = context.wall_millis();
  std::string resolved;
  for (const std::string_view item : split_list(names)) {
    const std::size_t start = item.starts_with("-<") ? 1 : 0;
    if (item[start] == '<' && item.ends_with('>') && item.size() > start + 2) {
      resolved += item.substr(0, start);
      append_resolved(resolved, item.substr(start + 1, item.size() - start - 2), now);
    } else {
      resolved += item;
    }
    resolved += ',';
  }
  resolved.pop_back();
  names = std::move(resolved);
}

}  // namespace troupe
