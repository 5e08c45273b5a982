#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/utf16_cursor.hpp"

namespace troupe::highlighting {

/// Offsets in a `field_text`, from `start` up to but not including `end`.
struct text_span {
  [[nodiscard]] std::uint32_t size() const noexcept { return end - start; }

  std::uint32_t start = 0;
  std::uint32_t end = 0;
};

struct text_value {
  /// In UTF-8.
  std::string_view bytes;
  text_span span;
};

/// The values of one field of one document, each followed by a space. It is held in UTF-16, in
/// which Elasticsearch measures fragments. Reusing one saves its allocations.
class field_text {
public:
  void clear() noexcept;
  /// Borrows `value`.
  void add(std::string_view value);

  [[nodiscard]] std::u16string_view units() const noexcept { return units_; }
  [[nodiscard]] std::span<const text_value> values() const noexcept { return values_; }
  /// The value that holds `offset`, or whose space that is.
  [[nodiscard]] const text_value& value_at(std::uint32_t offset) const noexcept;
  /// The longest first part of `value` that has at most `size` units.
  [[nodiscard]] static text_value first_part(const text_value& value, std::uint64_t size) noexcept;

  /// Appends `part` as UTF-8. Half a surrogate pair becomes a question mark.
  void copy(text_span part, std::string& out) const;

private:
  std::u16string units_;
  std::vector<text_value> values_;
};

/// Finds the span of a value's bytes. Quick if each is near the one before.
class span_finder {
public:
  explicit span_finder(const text_value& value) noexcept
      : value_(value),
        starts_(value.bytes, value.span.start),
        ends_(value.bytes, value.span.start) {}

  [[nodiscard]] text_span of_bytes(std::uint32_t start, std::uint32_t end) noexcept;

private:
  text_value value_;
  utf16_cursor starts_;
  utf16_cursor ends_;
};

}  // namespace troupe::highlighting
