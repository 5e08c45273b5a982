#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

namespace troupe {

static_assert(std::endian::native == std::endian::little, "segments are little-endian");

/// Element `index` of an array that need not be aligned.
template <class T>
[[nodiscard]] T load(const char* array, std::size_t index = 0) noexcept {
  T value;
  std::memcpy(&value, array + index * sizeof(T), sizeof(T));
  return value;
}

template <class T>
[[nodiscard]] std::string_view bytes_of(std::span<const T> values) noexcept {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

/// `bytes` must be aligned for `T`.
template <class T>
[[nodiscard]] const T* array_at(const char* bytes) noexcept {
  return reinterpret_cast<const T*>(bytes);
}

template <class T>
void append_fixed(std::string& out, const T& value) {
  out += bytes_of<T>({&value, 1});
}

/// Seven bits to a byte, lowest first; the top bit says that more follow.
inline void append_varint(std::string& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7)
    out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

[[nodiscard]] inline std::uint64_t read_varint(const char*& at) noexcept {
  std::uint64_t value = 0;
  for (unsigned shift = 0;; shift += 7) {
    const auto byte = static_cast<std::uint8_t>(*at++);
    value |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80)
      return value;
  }
}

inline void append_sized(std::string& out, std::string_view bytes) {
  append_varint(out, bytes.size());
  out += bytes;
}

[[nodiscard]] inline std::string_view read_sized(const char*& at) noexcept {
  const std::size_t size = read_varint(at);
  at += size;
  return {at - size, size};
}

/// The first eight bytes, padded with zeros, as a number that orders as the bytes do.
[[nodiscard]] inline std::uint64_t prefix_key(std::string_view bytes) noexcept {
  std::uint64_t key = 0;
  if (bytes.size() >= sizeof key)
    return __builtin_bswap64(load<std::uint64_t>(bytes.data()));
  for (std::size_t i = 0; i < bytes.size(); ++i)
    key |= std::uint64_t{static_cast<std::uint8_t>(bytes[i])} << (56 - 8 * i);
  return key;
}

}  // namespace troupe
