#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "engine/base/utf8.hpp"

namespace troupe {

/// Turns offsets in bytes into Elasticsearch's, which count UTF-16 code units. Quick if each is
/// near the one before.
class utf16_cursor {
public:
  /// The text begins at `first_unit`.
  utf16_cursor(std::string_view text, std::size_t first_unit) noexcept
      : text_(text), units_(first_unit) {}

  [[nodiscard]] std::int64_t at(std::size_t byte) noexcept {
    if (byte >= byte_)
      units_ += utf16_size(text_.substr(byte_, byte - byte_));
    else
      units_ -= utf16_size(text_.substr(byte, byte_ - byte));
    byte_ = byte;
    return static_cast<std::int64_t>(units_);
  }

private:
  std::string_view text_;
  std::size_t byte_ = 0;
  std::size_t units_;
};

}  // namespace troupe
