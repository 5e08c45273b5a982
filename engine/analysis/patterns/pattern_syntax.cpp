#include "engine/analysis/patterns/pattern_syntax.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace troupe {
namespace {

/// A class that holds only ASCII in Java, but all of Unicode in ICU.
struct ascii_class {
  std::string_view java_name;
  std::string_view posix_name;
  std::string_view ranges;
};

constexpr auto ascii_classes = std::to_array<ascii_class>({
    {"w", "word", "a-zA-Z0-9_"},
    {"d", "digit", "0-9"},
    {"s", "space", R"(\x09-\x0D\x20)"},
    {"Lower", "lower", "a-z"},
    {"Upper", "upper", "A-Z"},
    {"Alpha", "alpha", "a-zA-Z"},
    {"Digit", "digit", "0-9"},
    {"Alnum", "alnum", "a-zA-Z0-9"},
    {"Punct", "punct", R"(\x21-\x2F\x3A-\x40\x5B-\x60\x7B-\x7E)"},
    {"Graph", "graph", R"(\x21-\x7E)"},
    {"Print", "print", R"(\x20-\x7E)"},
    {"Blank", "blank", R"(\x09\x20)"},
    {"Cntrl", "cntrl", R"(\x00-\x1F\x7F)"},
    {"XDigit", "xdigit", "0-9a-fA-F"},
    {"Space", "space", R"(\x09-\x0D\x20)"},
    {"ASCII", "ascii", R"(\x00-\x7F)"},
});

class respeller {
public:
  respeller(std::string_view pattern, bool has_flags, bool unicode_classes)
      : rest_(pattern), has_flags_(has_flags), unicode_classes_(unicode_classes) {}

  [[nodiscard]] pattern_spellings run() && {
    while (!rest_.empty()) {
      if (rest_.starts_with('\\') && rest_.size() > 1)
        read_escape();
      else if (depth_ > 0)
        read_in_class();
      else
        read_outside_class();
    }
    if (has_flags_ || needs_icu_)
      return {std::move(icu_), std::nullopt};
    return {std::move(icu_), std::move(re2_)};
  }

private:
  std::string_view take(std::size_t size) noexcept {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void write(std::string_view icu, std::string_view re2) {
    icu_ += icu;
    re2_ += re2;
  }
  void write(std::string_view both) { write(both, both); }

  void open_class() {
    needs_icu_ |= depth_++ > 0;
    write(take(rest_.starts_with("[^") ? 2 : 1));
    if (rest_.starts_with(']'))
      write(fmt::format("\\{}", take(1)));
  }

  void read_in_class() {
    if (rest_.starts_with('['))
      return open_class();
    if (rest_.starts_with("&&")) {
      needs_icu_ = true;
      return write(take(2));
    }
    // Both engines see `[:name:]` in a colon, and ICU an operator in `&` and `--`.
    if (rest_.starts_with(':') || rest_.starts_with('&') || rest_.starts_with("-]"))
      write("\\");
    if (rest_.starts_with(']'))
      --depth_;
    write(take(1));
  }

  void read_outside_class() {
    if (rest_.starts_with('['))
      return open_class();
    if (rest_.starts_with("(?") && !rest_.starts_with("(?:"))
      return read_special_group();
    const std::string_view letter = take(1);
    needs_icu_ |= letter == "$";  // It also matches before a last line break.
    write(letter == "." && !has_flags_ ? R"([^\n\r\x{85}\x{2028}\x{2029}])" : letter);
  }

  /// A look-around, a named or atomic group, or flags.
  void read_special_group() {
    needs_icu_ = true;
    write(take(2));
    for (const char flag : take(rest_.find_first_not_of("idmsuxU-"))) {
      has_flags_ = true;
      unicode_classes_ |= flag == 'U';
      icu_ += flag == 'U' ? 'u' : flag;  // ICU takes `u` and does nothing.
    }
  }

  void read_escape() {
    const char kind = rest_[1];
    if (kind == 'Q')
      return write(take(std::min(rest_.find("\\E"), rest_.size()) + 2));
    const std::string_view escape = take(2);
    if (kind == 'p' || kind == 'P')
      return read_property(kind);
    if (std::string_view{"wdsWDS"}.find(kind) != std::string_view::npos && !unicode_classes_) {
      const char name = absl::ascii_tolower(static_cast<unsigned char>(kind));
      write_ascii_class({&name, 1}, name != kind);
      return;
    }
    if ((kind == 'b' || kind == 'B') && depth_ == 0 && !unicode_classes_) {
      needs_icu_ |= kind == 'B';  // RE2 would find it inside a character.
      const bool is_edge = kind == 'b';
      return write(fmt::format("(?:(?<={0})(?{1}{0})|(?<!{0})(?{2}{0}))", "[a-zA-Z0-9_]",
                               is_edge ? '!' : '=', is_edge ? '=' : '!'),
                   escape);
    }
    needs_icu_ |= absl::ascii_isalnum(static_cast<unsigned char>(kind)) &&
                  std::string_view{"tnrfaAzx"}.find(kind) == std::string_view::npos;
    write(escape);
  }

  void read_property(char kind) {
    std::string_view name = take(rest_.starts_with('{') ? rest_.find('}') + 1 : 1);
    if (name.starts_with('{'))
      name = name.substr(1, name.size() - 2);
    if (!unicode_classes_ && name.size() > 1 && write_ascii_class(name, kind == 'P'))
      return;
    // The engines agree on general categories, but for the one that holds unassigned characters.
    needs_icu_ |= name.size() > 2 || name.starts_with('C');
    write(fmt::format("\\{}{{{}}}", kind, name));
    escape_following_hyphen();
  }

  /// False if there is no such class.
  bool write_ascii_class(std::string_view name, bool is_negated) {
    const auto* found = std::ranges::find(ascii_classes, name, &ascii_class::java_name);
    if (found == ascii_classes.end())
      return false;
    const std::string_view negation = is_negated ? "^" : "";
    const std::string posix = fmt::format("[:{}{}:]", negation, found->posix_name);
    write(fmt::format("[{}{}]", negation, found->ranges),
          depth_ > 0 ? posix : fmt::format("[{}]", posix));
    escape_following_hyphen();
    return true;
  }

  /// After a class inside another, a hyphen stands for itself.
  void escape_following_hyphen() {
    if (depth_ > 0 && rest_.starts_with('-'))
      write(fmt::format("\\{}", take(1)));
  }

  std::string_view rest_;
  bool has_flags_;
  bool unicode_classes_;
  bool needs_icu_ = false;
  /// How many classes are open.
  std::size_t depth_ = 0;
  std::string icu_;
  std::string re2_;
};

}  // namespace

pattern_spellings respell_java_pattern(std::string_view pattern, bool has_flags,
                                       bool unicode_classes) {
  return respeller{pattern, has_flags, unicode_classes}.run();
}

}  // namespace troupe
