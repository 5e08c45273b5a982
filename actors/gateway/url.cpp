#include "actors/gateway/url.hpp"

#include <absl/strings/ascii.h>
#include <unicode/ustring.h>

#include <algorithm>
#include <charconv>

#include "actors/cluster/names.hpp"

namespace troupe {
namespace {

bool is_utf8(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, text.data(), static_cast<std::int32_t>(text.size()), &status);
  return status != U_INVALID_CHAR_FOUND;
}

std::string decode(std::string_view encoded, char plus_means) {
  std::string text;
  text.reserve(encoded.size());
  for (std::size_t at = 0; at < encoded.size(); ++at) {
    if (encoded[at] != '%') {
      text += encoded[at] == '+' ? plus_means : encoded[at];
      continue;
    }
    const std::string_view digits = encoded.substr(at + 1, 2);
    std::uint8_t byte = 0;
    if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2)
      throw error(errors::illegal_argument, "invalid escape sequence [%{}] in [{}]", digits,
                  encoded);
    text += static_cast<char>(byte);
    at += 2;
  }
  if (!std::ranges::all_of(text, absl::ascii_isascii) && !is_utf8(text))
    throw error(errors::illegal_argument, "[{}] is not UTF-8", encoded);
  return text;
}

}  // namespace

url::url(std::string_view target) : path(target.substr(0, target.find('?'))) {
  const auto encoded_segments = split_list(path, '/');
  segments.reserve(encoded_segments.size());
  for (const std::string_view segment : encoded_segments)
    segments.push_back(decode(segment, '+'));
  if (path.size() == target.size())
    return;
  for (const std::string_view pair : split_list(target.substr(path.size() + 1), '&')) {
    const std::string_view name = pair.substr(0, pair.find('='));
    parameters.emplace_back(decode(name, ' '),
                            decode(pair.substr(std::min(name.size() + 1, pair.size())), ' '));
  }
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const char each : text) {
    const auto byte = static_cast<unsigned char>(each);
    if (absl::ascii_isalnum(byte) || std::string_view{"-._~"}.find(each) != std::string_view::npos)
      encoded += each;
    else
      encoded += fmt::format("%{:02X}", byte);
  }
  return encoded;
}

}  // namespace troupe
