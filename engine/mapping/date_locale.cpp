#include "engine/mapping/date_locale.hpp"

#include <unicode/dtfmtsym.h>
#include <unicode/uloc.h>

#include <algorithm>
#include <cstdint>
#include <span>

#include "engine/base/error.hpp"

namespace troupe {
namespace {

bool is_known_language(std::string_view language) {
  for (const char* const* known = uloc_getISOLanguages(); *known != nullptr; ++known)
    if (language == *known)
      return true;
  return false;
}

/// Takes `count` by reference because the call that gives `names` sets it.
std::vector<std::string> in_utf8(const icu::UnicodeString* names, const std::int32_t& count) {
  std::vector<std::string> converted;
  for (const icu::UnicodeString& name : std::span{names, static_cast<std::size_t>(count)})
    if (name.length() > 0)
      name.toUTF8String(converted.emplace_back());
  return converted;
}

}  // namespace

std::shared_ptr<const date_names> date_names_in(std::string_view locale) {
  if (locale.empty() || locale == "ROOT")
    return nullptr;
  const icu::Locale wanted = icu::Locale::createCanonical(std::string{locale}.c_str());
  if (!is_known_language(wanted.getLanguage()))
    throw error{errors::illegal_argument, "Unknown language: {}", locale};
  UErrorCode status = U_ZERO_ERROR;
  const icu::DateFormatSymbols symbols{{wanted.getLanguage(), wanted.getCountry()}, status};
  if (U_FAILURE(status) != 0 || status == U_USING_DEFAULT_WARNING)
    throw error{errors::illegal_argument, "No names of dates are known for locale [{}]", locale};

  auto names = std::make_shared<date_names>();
  std::int32_t count = 0;
  names->months.brief = in_utf8(symbols.getShortMonths(count), count);
  names->months.full = in_utf8(symbols.getMonths(count), count);
  names->weekdays.brief = in_utf8(symbols.getShortWeekdays(count), count);
  names->weekdays.full = in_utf8(symbols.getWeekdays(count), count);
  names->half_days.brief = names->half_days.full = in_utf8(symbols.getAmPmStrings(count), count);
  for (std::vector<std::string>* week : {&names->weekdays.brief, &names->weekdays.full})
    std::rotate(week->begin(), week->begin() + 1, week->end());  // ICU begins with Sunday.
  return names;
}

}  // namespace troupe
