#include "engine/aggregate/terms/term_key.hpp"

#include <cstddef>

#include "engine/aggregate/value_kind.hpp"
#include "engine/mapping/number_key.hpp"

namespace troupe::aggregate {
namespace {

constexpr std::size_t number_key_size = 10;
constexpr int number_rest_bias = 0x8000;

void append_big_endian(std::string& out, std::uint64_t value, unsigned bytes) {
  while (bytes-- > 0)
    out += static_cast<char>(value >> (8 * bytes));
}

std::uint64_t read_big_endian(std::string_view bytes) noexcept {
  std::uint64_t value = 0;
  for (const char byte : bytes)
    value = value << 8U | static_cast<std::uint8_t>(byte);
  return value;
}

term_number number_near(double nearest, std::uint64_t bits) noexcept {
  return {nearest, static_cast<std::int16_t>(bits - term_number{nearest}.bits())};
}

}  // namespace

term_number term_number::of(std::int64_t integer) noexcept {
  return number_near(static_cast<double>(integer), static_cast<std::uint64_t>(integer));
}

term_number term_number::of(std::uint64_t integer) noexcept {
  return number_near(static_cast<double>(integer), integer);
}

term_number term_number::of_key(const value_kind& kind, std::int64_t key) noexcept {
  if (kind.is_fractional())
    return {kind.number_of(key)};
  return kind.type == field_type::uint64 ? of(unsigned_of_key(key)) : of(key);
}

term_number term_number::decode(std::string_view bytes) {
  partial_reader::expect(bytes.size() == number_key_size);
  return {double_of_key(unsigned_key(read_big_endian(bytes.substr(0, 8)))),
          static_cast<std::int16_t>(read_big_endian(bytes.substr(8)) - number_rest_bias)};
}

void term_number::encode(std::string& out) const {
  append_big_endian(out, unsigned_of_key(double_key(nearest)), 8);
  append_big_endian(out, static_cast<std::uint16_t>(rest + number_rest_bias), 2);
}

std::uint64_t term_number::bits() const noexcept {
  std::uint64_t whole = 0;
  if (nearest < 0x1p63)
    whole = static_cast<std::uint64_t>(saturated_integer(nearest));
  else if (nearest < 0x1p64)
    whole = static_cast<std::uint64_t>(nearest);
  return whole + static_cast<std::uint64_t>(std::int64_t{rest});
}

void append_key_part(std::string& tuple, std::string_view part) {
  for (const char byte : part) {
    tuple += byte;
    if (byte == '\0')
      tuple += '\1';
  }
  tuple.append(2, '\0');
}

std::vector<std::string> key_parts(std::string_view tuple) {
  std::vector<std::string> parts(1);
  for (std::size_t at = 0; at < tuple.size(); ++at) {
    if (tuple[at] != '\0') {
      parts.back() += tuple[at];
      continue;
    }
    partial_reader::expect(++at < tuple.size());
    if (tuple[at] == '\0')
      parts.emplace_back();
    else
      parts.back() += '\0';
  }
  parts.pop_back();
  return parts;
}

}  // namespace troupe::aggregate
