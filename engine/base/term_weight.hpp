#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

// A term may end in a weight: the byte 0xFF, which no text has, and then four bytes.
namespace troupe {

inline constexpr char term_weight_mark = '\xFF';
inline constexpr std::size_t term_weight_size = 1 + sizeof(std::uint32_t);

inline void append_term_weight(std::string& term, std::uint32_t weight) {
  term += term_weight_mark;
  for (std::size_t byte = 0; byte < sizeof weight; ++byte)
    term += static_cast<char>(weight >> (8 * byte));
}

[[nodiscard]] inline std::optional<std::uint32_t> term_weight(std::string_view term) noexcept {
  if (term.size() < term_weight_size || term[term.size() - term_weight_size] != term_weight_mark)
    return std::nullopt;
  std::uint32_t weight = 0;
  std::memcpy(&weight, term.data() + term.size() - sizeof weight, sizeof weight);
  return weight;
}

}  // namespace troupe
