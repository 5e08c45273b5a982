#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

/// An immutable set of terms, such as stop words. Copies share it.
class word_set {
public:
  explicit word_set(const std::vector<std::string>& words = {}, bool ignores_case = false);

  [[nodiscard]] bool empty() const noexcept { return words_ == nullptr; }
  [[nodiscard]] bool contains(std::string_view term) const {
    return (sizes_[first_byte(term)] & size_bit(term)) != 0 && look_up(term);
  }

private:
  struct table;

  [[nodiscard]] static std::uint8_t first_byte(std::string_view term) noexcept {
    return term.empty() ? 0 : static_cast<std::uint8_t>(term.front());
  }
  [[nodiscard]] static std::uint16_t size_bit(std::string_view term) noexcept {
    return static_cast<std::uint16_t>(1U << term.size() % 16);
  }
  [[nodiscard]] bool look_up(std::string_view term) const;

  /// For each first byte, the sizes that a word may have. It spares most terms the hash table.
  std::array<std::uint16_t, 256> sizes_{};
  std::shared_ptr<const table> words_;
  bool ignores_case_;
};

/// The words of a text that has one space between each two.
[[nodiscard]] std::vector<std::string> split_words(std::string_view words);

}  // namespace troupe
