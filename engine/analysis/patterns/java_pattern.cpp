#include "engine/analysis/patterns/java_pattern.hpp"

#include <absl/strings/ascii.h>
#include <re2/re2.h>
#include <unicode/uregex.h>
#include <unicode/ustring.h>
#include <unicode/utext.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/analysis/characters.hpp"
#include "engine/analysis/patterns/pattern_syntax.hpp"
#include "engine/base/error.hpp"
#include "engine/base/split.hpp"

namespace troupe {
namespace {

constexpr error_kind bad_pattern{"pattern_syntax_exception", 400};
constexpr std::size_t max_pattern_bytes = 16'384;
/// To find all matches, RE2 may take time that grows with the square of a text. It counts no steps.
constexpr std::size_t longest_text_for_re2 = 16'384;
constexpr std::int32_t max_stack_bytes = 64 << 20;
/// ICU reports its progress after each this many steps.
constexpr std::size_t steps_per_report = 10'000;

using icu_pattern = std::unique_ptr<URegularExpression, decltype(&uregex_close)>;
using icu_text = std::unique_ptr<UText, decltype(&utext_close)>;

/// Stands for `UNICODE_CHARACTER_CLASS` among ICU's flags, where it has no effect of its own.
constexpr std::uint32_t unicode_classes = 1U << 31;

std::uint32_t read_flags(std::string_view names) {
  constexpr auto known = std::to_array<std::pair<std::string_view, std::uint32_t>>({
      {"", 0},
      {"CASE_INSENSITIVE", UREGEX_CASE_INSENSITIVE},
      {"COMMENTS", UREGEX_COMMENTS},
      {"DOTALL", UREGEX_DOTALL},
      {"LITERAL", UREGEX_LITERAL},
      {"MULTILINE", UREGEX_MULTILINE},
      {"UNICODE_CASE", 0},
      {"UNICODE_CHAR_CLASS", unicode_classes},
      {"UNICODE_CHARACTER_CLASS", unicode_classes},
      {"UNIX_LINES", UREGEX_UNIX_LINES},
  });
  std::uint32_t flags = 0;
  while (!names.empty()) {
    const std::string name = absl::AsciiStrToUpper(std::string{take_until('|', names)});
    const auto* found =
        std::ranges::find_if(known, [&](const auto& flag) { return flag.first == name; });
    if (found == known.end())
      throw error{errors::illegal_argument, "Unknown or unsupported regex flag [{}]", name};
    flags |= found->second;
  }
  return flags;
}

icu_text open_text(std::string_view text, UErrorCode& status) {
  return {utext_openUTF8(nullptr, text.data(), static_cast<std::int64_t>(text.size()), &status),
          utext_close};
}

bool failed(UErrorCode status) noexcept {
  return U_FAILURE(status) != 0;
}

/// Reads what follows a `$`.
std::size_t read_group(std::string_view& text, const java_pattern& pattern) {
  const auto has_digit = [&] {
    return !text.empty() && absl::ascii_isdigit(static_cast<unsigned char>(text.front()));
  };
  if (text.starts_with('{') && text.find('}') != std::string_view::npos)
    return pattern.group_named(take_until('}', text).substr(1));
  if (!has_digit())
    throw error{errors::illegal_argument, "Illegal group reference in [replacement]"};
  const auto digit = [&] { return static_cast<std::size_t>(text.front() - '0'); };
  if (digit() > pattern.group_count())
    throw error{errors::illegal_argument, "No group {} for [replacement]", digit()};
  std::size_t group = 0;
  for (; has_digit() && group * 10 + digit() <= pattern.group_count(); text.remove_prefix(1))
    group = group * 10 + digit();
  return group;
}

}  // namespace

struct java_pattern::engines {
  std::string source;
  icu_pattern icu{nullptr, uregex_close};
  /// Null if only ICU can run it.
  std::unique_ptr<const RE2> re2;
  std::size_t group_count = 0;
};

java_pattern::java_pattern(std::string_view pattern, std::string_view flags) {
  if (pattern.size() > max_pattern_bytes)
    throw error{errors::illegal_argument, "a pattern is longer than the limit of [{}] bytes",
                max_pattern_bytes};
  const std::uint32_t bits = read_flags(flags);
  pattern_spellings spelled{std::string{pattern}, std::nullopt};
  if ((bits & UREGEX_LITERAL) == 0)
    spelled = respell_java_pattern(pattern.empty() ? "(?:)" : pattern, bits != 0,
                                   (bits & unicode_classes) != 0);
  auto made = std::make_shared<engines>();
  made->source = pattern;
  UErrorCode status = U_ZERO_ERROR;
  std::u16string units(spelled.icu.size(), u'\0');
  std::int32_t size = 0;
  u_strFromUTF8(units.data(), static_cast<std::int32_t>(units.size()), &size, spelled.icu.data(),
                static_cast<std::int32_t>(spelled.icu.size()), &status);
  made->icu.reset(uregex_open(units.data(), size, bits & ~unicode_classes, nullptr, &status));
  if (failed(status))
    throw error{bad_pattern, "invalid pattern [{}]: {}", pattern, u_errorName(status)};
  made->group_count = static_cast<std::size_t>(uregex_groupCount(made->icu.get(), &status));
  if (spelled.re2) {
    made->re2 = std::make_unique<const RE2>(*spelled.re2, RE2::Quiet);
    if (!made->re2->ok())
      made->re2.reset();
  }
  engines_ = std::move(made);
}

std::size_t java_pattern::group_count() const noexcept {
  return engines_->group_count;
}

std::size_t java_pattern::group_named(std::string_view name) const {
  UErrorCode status = is_ascii(name) ? U_ZERO_ERROR : U_ILLEGAL_ARGUMENT_ERROR;
  const std::int32_t number = uregex_groupNumberFromCName(
      engines_->icu.get(), name.data(), static_cast<std::int32_t>(name.size()), &status);
  if (failed(status))
    throw error{errors::illegal_argument, "No group with name {{{}}}", name};
  return static_cast<std::size_t>(number);
}

struct pattern_matcher::state {
  [[nodiscard]] bool uses_re2() const noexcept {
    return pattern.re2 != nullptr && text.size() <= longest_text_for_re2;
  }

  [[nodiscard]] bool run_re2(RE2::Anchor anchor) {
    return next <= text.size() &&
           pattern.re2->Match({text.data(), text.size()}, next, text.size(), anchor, groups.data(),
                              static_cast<int>(groups.size()));
  }

  void start_icu() {
    UErrorCode status = U_ZERO_ERROR;
    if (!icu) {
      icu.reset(uregex_clone(pattern.icu.get(), &status));
      uregex_setStackLimit(icu.get(), max_stack_bytes, &status);
      uregex_setMatchCallback(icu.get(), may_go_on, this, &status);
    }
    uregex_setUText(icu.get(), open_text(text, status).get(), &status);
    require(status);
  }

  /// Takes the result of one of ICU's searches.
  [[nodiscard]] bool take_icu_match(UBool found, UErrorCode status) {
    require(status);
    for (std::size_t number = 0; found != 0 && number < groups.size(); ++number) {
      const auto group = static_cast<std::int32_t>(number);
      const std::int32_t first = uregex_start(icu.get(), group, &status);
      const auto size = static_cast<std::size_t>(uregex_end(icu.get(), group, &status) - first);
      groups[number] = first < 0 ? re2::StringPiece{} : re2::StringPiece{text.data() + first, size};
    }
    return found != 0;
  }

  static UBool may_go_on(const void* context, std::int32_t /*reports*/) {
    const state& own = *static_cast<const state*>(context);
    own.steps += steps_per_report;
    return static_cast<UBool>(own.steps <= own.max_steps);
  }

  void require(UErrorCode status) const {
    if (failed(status))
      throw error{errors::illegal_argument,
                  "the pattern [{}] backtracks past the limit of [{}] steps or [{}] bytes",
                  pattern.source, max_steps, max_stack_bytes};
  }

  const java_pattern::engines& pattern;
  std::size_t max_steps;
  std::vector<re2::StringPiece> groups;
  std::string_view text{};
  /// Where RE2's next search begins.
  std::size_t next = 0;
  icu_pattern icu{nullptr, uregex_close};
  mutable std::size_t steps = 0;
};

pattern_matcher::pattern_matcher(const java_pattern& pattern, std::size_t total_size,
                                 std::size_t groups) {
  constexpr std::size_t spare_steps = 10'000'000;
  constexpr std::size_t steps_per_byte = 100;
  state_ =
      std::make_unique<state>(state{*pattern.engines_, spare_steps + steps_per_byte * total_size,
                                    std::vector<re2::StringPiece>(groups)});
}

pattern_matcher::pattern_matcher(pattern_matcher&& other) noexcept = default;

pattern_matcher::~pattern_matcher() = default;

void pattern_matcher::reset(std::string_view text) {
  state_->text = text;
  state_->next = 0;
  if (!state_->uses_re2())
    state_->start_icu();
}

bool pattern_matcher::find() {
  if (!state_->uses_re2()) {
    UErrorCode status = U_ZERO_ERROR;
    const UBool found = uregex_findNext(state_->icu.get(), &status);
    return state_->take_icu_match(found, status);
  }
  if (!state_->run_re2(RE2::UNANCHORED))
    return false;
  state_->next = group(0).empty() ? character_after(state_->text, end()) : end();
  return true;
}

bool pattern_matcher::matches() {
  if (state_->uses_re2())
    return state_->run_re2(RE2::ANCHOR_BOTH);
  UErrorCode status = U_ZERO_ERROR;
  const UBool found = uregex_matches(state_->icu.get(), -1, &status);
  return state_->take_icu_match(found, status);
}

std::string_view pattern_matcher::group(std::size_t number) const noexcept {
  return {state_->groups[number].data(), state_->groups[number].size()};
}

std::size_t pattern_matcher::start(std::size_t number) const noexcept {
  return static_cast<std::size_t>(group(number).data() - state_->text.data());
}

std::size_t pattern_matcher::end(std::size_t number) const noexcept {
  return start(number) + group(number).size();
}

replacement_text::replacement_text(std::string_view text, const java_pattern& pattern) {
  while (!text.empty()) {
    char letter = text.front();
    text.remove_prefix(1);
    if (letter == '$') {
      pieces_.push_back({std::exchange(ending_, {}), read_group(text, pattern)});
      groups_ = std::max(groups_, pieces_.back().group + 1);
      continue;
    }
    if (letter == '\\') {
      if (text.empty())
        throw error{errors::illegal_argument, "character to be escaped is missing"};
      letter = text.front();
      text.remove_prefix(1);
    }
    ending_ += letter;
  }
}

void replacement_text::append(const pattern_matcher& match, std::size_t text_size,
                              std::string& out) const {
  constexpr std::size_t most_added = std::size_t{64} << 20;
  const auto add = [&](std::string_view part) {
    if (out.size() + part.size() > text_size + most_added)
      throw error{errors::illegal_argument,
                  "[replacement] adds more than the limit of [{}] bytes to a text", most_added};
    out += part;
  };
  for (const piece& each : pieces_) {
    add(each.literal);
    add(match.group(each.group));
  }
  add(ending_);
}

}  // namespace troupe
