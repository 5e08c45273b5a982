#include "engine/fetch/highlight/field_text.hpp"

#include <unicode/ustring.h>

#include <algorithm>

#include "engine/base/utf8.hpp"

namespace troupe::highlighting {

void field_text::clear() noexcept {
  units_.clear();
  values_.clear();
}

void field_text::add(std::string_view value) {
  const auto start = static_cast<std::uint32_t>(units_.size());
  const auto room = static_cast<std::int32_t>(value.size());
  units_.resize(start + value.size());
  std::int32_t size = 0;
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8WithSub(units_.data() + start, room, &size, value.data(), room, 0xfffd, nullptr,
                       &status);
  values_.push_back({value, {start, start + static_cast<std::uint32_t>(size)}});
  units_.resize(values_.back().span.end);
  units_ += u' ';
}

const text_value& field_text::value_at(std::uint32_t offset) const noexcept {
  return *std::partition_point(values_.begin(), values_.end() - 1,
                               [offset](const text_value& each) { return each.span.end < offset; });
}

text_value field_text::first_part(const text_value& value, std::uint64_t size) noexcept {
  if (size >= value.span.size())
    return value;
  std::size_t bytes = 0;
  std::size_t units = 0;
  for (std::size_t next = 0; bytes < value.bytes.size(); bytes = next) {
    const std::size_t more = utf16_size(next_code_point(value.bytes, next));
    if (units + more > size)
      break;
    units += more;
  }
  return {value.bytes.substr(0, bytes),
          {value.span.start, value.span.start + static_cast<std::uint32_t>(units)}};
}

void field_text::copy(text_span part, std::string& out) const {
  if (part.start >= part.end)
    return;
  const std::size_t start = out.size();
  const auto units = static_cast<std::int32_t>(part.size());
  out.resize(start + std::size_t{3} * part.size());
  std::int32_t size = 0;
  UErrorCode status = U_ZERO_ERROR;
  u_strToUTF8WithSub(out.data() + start, 3 * units, &size, units_.data() + part.start, units, '?',
                     nullptr, &status);
  out.resize(start + static_cast<std::size_t>(size));
}

text_span span_finder::of_bytes(std::uint32_t start, std::uint32_t end) noexcept {
  end = std::min(end, static_cast<std::uint32_t>(value_.bytes.size()));
  start = std::min(start, end);
  if (value_.bytes.size() == value_.span.size())
    return {value_.span.start + start, value_.span.start + end};
  const auto within = [this](std::int64_t offset) {
    return static_cast<std::uint32_t>(
        std::clamp<std::int64_t>(offset, value_.span.start, value_.span.end));
  };
  return {within(starts_.at(start)), within(ends_.at(end))};
}

}  // namespace troupe::highlighting
