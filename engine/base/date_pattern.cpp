#include "engine/base/date_pattern.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "engine/base/error.hpp"

namespace troupe {
namespace {

using part = date_element::part;
using spelling = date_element::spelling;

constexpr std::size_t max_pattern_size = 256;
constexpr std::uint8_t max_digits = 9;

struct named_format {
  std::string_view name;
  std::string_view printed;
  /// Empty if the same.
  std::string_view parsed{};
};

constexpr std::string_view iso_printed = "uuuu-MM-dd'T'HH:mm:ss.SSSXXX";
constexpr std::string_view iso_parsed = "uuuu[-MM[-dd]]['T'[HH[:mm[:ss[.SSS][,SSS]]][XXX]]]";

/// Each also has a twin whose name begins with `strict_`, and which insists on leading zeros.
constexpr auto named_formats = std::to_array<named_format>({
    {"basic_date", "uuuuMMdd"},
    {"basic_date_time", "uuuuMMdd'T'HHmmss.SSSXXX"},
    {"basic_date_time_no_millis", "uuuuMMdd'T'HHmmssXXX"},
    {"basic_ordinal_date", "uuuuDDD"},
    {"basic_ordinal_date_time", "uuuuDDD'T'HHmmss.SSSXXX"},
    {"basic_ordinal_date_time_no_millis", "uuuuDDD'T'HHmmssXXX"},
    {"basic_t_time", "'T'HHmmss.SSSXXX"},
    {"basic_t_time_no_millis", "'T'HHmmssXXX"},
    {"basic_time", "HHmmss.SSSXXX"},
    {"basic_time_no_millis", "HHmmssXXX"},
    {"basic_week_date", "YYYY'W'wwe"},
    {"basic_week_date_time", "YYYY'W'wwe'T'HHmmss.SSSXXX"},
    {"basic_week_date_time_no_millis", "YYYY'W'wwe'T'HHmmssXXX"},
    {"date", "uuuu-MM-dd"},
    {"date_hour", "uuuu-MM-dd'T'HH"},
    {"date_hour_minute", "uuuu-MM-dd'T'HH:mm"},
    {"date_hour_minute_second", "uuuu-MM-dd'T'HH:mm:ss"},
    {"date_hour_minute_second_fraction", "uuuu-MM-dd'T'HH:mm:ss.SSS"},
    {"date_hour_minute_second_millis", "uuuu-MM-dd'T'HH:mm:ss.SSS"},
    {"date_optional_time", iso_printed, iso_parsed},
    {"date_optional_time_nanos", iso_printed, iso_parsed},
    {"date_time", iso_printed, "uuuu-MM-dd'T'HH:mm:ss[.SSS]XXX"},
    {"date_time_no_millis", "uuuu-MM-dd'T'HH:mm:ssXXX"},
    {"hour", "HH"},
    {"hour_minute", "HH:mm"},
    {"hour_minute_second", "HH:mm:ss"},
    {"hour_minute_second_fraction", "HH:mm:ss.SSS"},
    {"hour_minute_second_millis", "HH:mm:ss.SSS"},
    {"iso8601", iso_printed, iso_parsed},
    {"ordinal_date", "uuuu-DDD"},
    {"ordinal_date_time", "uuuu-DDD'T'HH:mm:ss.SSSXXX", "uuuu-DDD'T'HH:mm[:ss[.SSS]]XXX"},
    {"ordinal_date_time_no_millis", "uuuu-DDD'T'HH:mm:ssXXX"},
    {"t_time", "'T'HH:mm:ss.SSSXXX"},
    {"t_time_no_millis", "'T'HH:mm:ssXXX"},
    {"time", "HH:mm:ss.SSSXXX"},
    {"time_no_millis", "HH:mm:ssXXX"},
    {"week_date", "YYYY-'W'ww-e"},
    {"week_date_time", "YYYY-'W'ww-e'T'HH:mm:ss.SSSXXX"},
    {"week_date_time_no_millis", "YYYY-'W'ww-e'T'HH:mm:ssXXX"},
    {"weekyear", "YYYY"},
    {"weekyear_week", "YYYY-'W'ww"},
    {"weekyear_week_day", "YYYY-'W'ww-e"},
    {"year", "uuuu"},
    {"year_month", "uuuu-MM"},
    {"year_month_day", "uuuu-MM-dd", "uuuu[-MM[-dd]]"},
});

date_element number(part holds, std::size_t count, std::size_t most,
                    spelling style = spelling::digits) {
  if (count > most)
    throw error{errors::illegal_argument, "Too many pattern letters"};
  return {.holds = holds,
          .style = style,
          .min_digits = static_cast<std::uint8_t>(count),
          .max_digits = static_cast<std::uint8_t>(count == 1 ? most : count)};
}

date_element year(part holds, std::size_t count) {
  return number(holds, count, max_digits, count == 2 ? spelling::two_digit_year : spelling::digits);
}

date_element name(part holds, std::size_t count) {
  return {.holds = holds, .style = count < 4 ? spelling::short_name : spelling::long_name};
}

date_element offset(std::size_t count, char zero) {
  const spelling longer = count % 2 == 0 ? spelling::compact_offset : spelling::colon_offset;
  return {.holds = part::zone,
          .style = count == 1 ? spelling::short_offset : longer,
          .character = zero};
}

/// What `count` of one letter mean to Java's `DateTimeFormatter`.
date_element element_of(char letter, std::size_t count) {
  switch (letter) {
    case 'u':
    case 'y':
      return year(part::year, count);
    case 'Y':
      return year(part::week_year, count);
    case 'M':
    case 'L':
      return count <= 2 ? number(part::month, count, 2) : name(part::month, count);
    case 'd':
      return number(part::day, count, 2);
    case 'D':
      return number(part::day_of_year, count, 3);
    case 'w':
      return number(part::week, count, 2);
    case 'e':
      return count <= 2 ? number(part::weekday, count, count) : name(part::weekday, count);
    case 'E':
      return name(part::weekday, count);
    case 'a':
      return name(part::half_day, 1);
    case 'H':
      return number(part::hour, count, 2);
    case 'k':
      return number(part::hour, count, 2, spelling::clock_hour);
    case 'K':
      return number(part::hour_of_half_day, count, 2);
    case 'h':
      return number(part::hour_of_half_day, count, 2, spelling::clock_hour);
    case 'm':
      return number(part::minute, count, 2);
    case 's':
      return number(part::second, count, 2);
    case 'S':
      return number(part::nanosecond, count, count == 1 ? 1 : max_digits, spelling::fraction);
    case 'X':
      return offset(count, 'Z');
    case 'x':
      return offset(count, 0);
    case 'Z':
      return count <= 3 ? offset(2, 0) : offset(3, 'Z');
    case 'V':
    case 'z':
      return {.holds = part::zone, .style = spelling::zone_name};
    default:
      throw error{errors::illegal_argument, "Unknown pattern letter: {}", letter};
  }
}

/// Reads the text between quotes that starts `pattern`, and returns how much of it that took.
std::size_t add_quoted(std::string_view pattern, std::vector<date_element>& elements) {
  if (pattern.starts_with("''")) {
    elements.push_back({.character = '\''});
    return 2;
  }
  for (std::size_t at = 1; at < pattern.size(); ++at) {
    if (pattern[at] == '\'' && !pattern.substr(at).starts_with("''"))
      return at + 1;
    elements.push_back({.character = pattern[at]});
    at += pattern[at] == '\'' ? 1 : 0;
  }
  throw error{errors::illegal_argument, "Pattern ends with an incomplete string literal"};
}

void reserve_digits(std::vector<date_element>& elements) {
  std::uint8_t following = 0;
  for (std::size_t index = elements.size(); index-- > 0;) {
    date_element& element = elements[index];
    if (element.min_digits < element.max_digits)
      element.reserved_digits = following;
    following = element.min_digits == 0 ? 0 : following + element.min_digits;
  }
}

std::vector<date_element> compile(std::string_view pattern) {
  std::vector<date_element> elements;
  std::vector<std::size_t> open_sections;
  const auto close_section = [&] {
    if (open_sections.empty())
      throw error{errors::illegal_argument, "Pattern invalid as it contains ] without previous ["};
    elements[open_sections.back()].size =
        static_cast<std::uint16_t>(elements.size() - open_sections.back() - 1);
    open_sections.pop_back();
  };
  while (!pattern.empty()) {
    const char first = pattern.front();
    std::size_t used = 1;
    if (absl::ascii_isalpha(static_cast<unsigned char>(first))) {
      used = std::min(pattern.find_first_not_of(first), pattern.size());
      elements.push_back(element_of(first, used));
    } else if (first == '\'') {
      used = add_quoted(pattern, elements);
    } else if (first == '[') {
      open_sections.push_back(elements.size());
      elements.push_back({.holds = part::section});
    } else if (first == ']') {
      close_section();
    } else {
      elements.push_back({.character = first});
    }
    pattern.remove_prefix(used);
  }
  while (!open_sections.empty())
    close_section();
  reserve_digits(elements);
  return elements;
}

/// Named formats read any zone and any number of decimals, and most do without leading zeros.
void loosen(std::vector<date_element>& elements, bool needs_zeros) {
  for (date_element& element : elements) {
    if (element.holds == part::zone) {
      element.style = spelling::zone_name;
    } else if (element.style == spelling::fraction) {
      element.min_digits = 1;
      element.max_digits = max_digits;
    } else if (!needs_zeros && element.min_digits > 0) {
      element.min_digits = 1;
      element.max_digits = element.holds == part::year ? 5 : element.max_digits;
    }
  }
}

}  // namespace

date_pattern::date_pattern(std::string_view name, const date_names& names) : names_(names) {
  if (name.empty() || name.size() > max_pattern_size)
    throw error{errors::illegal_argument, "A date pattern must have from 1 to {} characters",
                max_pattern_size};
  if (name == "epoch_millis" || name == "epoch_second") {
    epoch_unit_ = name == "epoch_second" ? 1000 : 1;
    return;
  }
  constexpr std::string_view strict = "strict_";
  const bool is_strict = name.starts_with(strict);
  const auto* named = std::ranges::find(named_formats, name.substr(is_strict ? strict.size() : 0),
                                        &named_format::name);
  if (named == named_formats.end()) {
    parsed_ = printed_ = compile(name);
    return;
  }
  printed_ = compile(named->printed);
  parsed_ = named->parsed.empty() ? printed_ : compile(named->parsed);
  loosen(parsed_, is_strict || name.starts_with("basic_") || name == "iso8601");
  if (!name.ends_with("optional_time") && !name.ends_with("_millis"))
    for (date_element& element : printed_)
      if (element.style == spelling::fraction)
        element.max_digits = max_digits;
}

const date_names& date_names::english() {
  static const date_names names{
      {{"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"},
       {"January", "February", "March", "April", "May", "June", "July", "August", "September",
        "October", "November", "December"}},
      {{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"},
       {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"}},
      {{"AM", "PM"}, {"AM", "PM"}}};
  return names;
}

const std::vector<std::string>& names_of(const date_element& element,
                                         const date_names& names) noexcept {
  const date_names::spellings& of_day =
      element.holds == part::weekday ? names.weekdays : names.half_days;
  const date_names::spellings& both = element.holds == part::month ? names.months : of_day;
  return element.style == spelling::short_name ? both.brief : both.full;
}

}  // namespace troupe
