#include "engine/base/json_writer.hpp"

#include <fmt/core.h>
#include <unicode/utf8.h>

#include <array>
#include <charconv>
#include <cmath>

#include "engine/base/json.hpp"

namespace troupe {
namespace {

bool is_plain(char character) noexcept {
  return static_cast<signed char>(character) >= ' ' && character != '"' && character != '\\';
}

/// Appends the character that starts `text`, escaped if need be, and returns its size.
std::size_t append_special(std::string& out, std::string_view text) {
  constexpr std::string_view escaped = "\"\\\n\r\t\b\f";
  constexpr std::string_view letters = "\"\\nrtbf";
  std::size_t size = 0;
  UChar32 code_point = 0;
  U8_NEXT(text, size, text.size(), code_point);
  if (const auto known = escaped.find(text.front()); known != std::string_view::npos)
    out.append({'\\', letters[known]});
  else if (code_point < 0)
    out += "\uFFFD";
  else if (code_point < ' ')
    out += fmt::format("\\u{:04X}", code_point);
  else
    out += text.substr(0, size);
  return size;
}

template <class Real>
std::string spell(Real number) {
  if (std::isnan(number))
    return "NaN";
  if (std::isinf(number))
    return number > 0 ? "Infinity" : "-Infinity";
  const bool plain = number == 0 || (std::abs(number) >= Real(1e-3) && std::abs(number) < 1e7);
  std::array<char, 32> buffer{};
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  const std::string_view digits{buffer.data(),
                                std::to_chars(buffer.begin(), buffer.end(), number, format).ptr};
  const auto exponent = digits.find('e');
  std::string text{digits.substr(0, exponent)};
  if (text.find('.') == std::string::npos)
    text += ".0";
  if (!plain)
    text += fmt::format("E{}", std::stoi(std::string{digits.substr(exponent + 1)}));
  return text;
}

}  // namespace

json_writer& json_writer::key(std::string_view name) {
  string(name);
  out_ += ':';
  after_value_ = false;
  return *this;
}

json_writer& json_writer::string(std::string_view text) {
  separate();
  out_ += '"';
  while (true) {
    std::size_t plain = 0;
    while (plain < text.size() && is_plain(text[plain]))
      ++plain;
    out_.append(text.data(), plain);
    if (plain == text.size())
      break;
    text.remove_prefix(plain + append_special(out_, text.substr(plain)));
  }
  out_ += '"';
  return *this;
}

json_writer& json_writer::integer(std::int64_t number) {
  std::array<char, 24> buffer{};
  return raw({buffer.data(), std::to_chars(buffer.begin(), buffer.end(), number).ptr});
}

json_writer& json_writer::real(double number) {
  return std::isfinite(number) ? raw(spell(number)) : string(spell(number));
}

json_writer& json_writer::real(float number) {
  return std::isfinite(number) ? raw(spell(number)) : string(spell(number));
}

json_writer& json_writer::compact(const json_value& value) {
  if (value.is_scalar())
    return raw(value.raw());
  const bool is_object = value.is(json_kind::object);
  open(is_object ? '{' : '[');
  for (const json_value& child : value)
    (is_object ? key(child.key()) : *this).compact(child);
  return close(is_object ? '}' : ']');
}

std::string java_spelling(double number) {
  return spell(number);
}

std::string java_spelling(float number) {
  return spell(number);
}

}  // namespace troupe
