#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

/// Leads from offsets in a filtered text back to the text that it was made from.
class offset_map {
public:
  /// From `filtered` on, the two texts run in step. Call in ascending order; the last call wins.
  void anchor(std::size_t filtered, std::size_t original);
  [[nodiscard]] std::uint32_t original(std::uint32_t filtered) const noexcept;

private:
  struct offset_pair {
    std::uint32_t filtered;
    std::uint32_t original;
  };
  std::vector<offset_pair> anchors_;
};

/// What a character filter works on: it replaces parts of a text, from the first to the last.
class text_editor {
public:
  /// How many times as long the character filters together may make a text.
  static constexpr std::size_t max_growth = 16;

  /// `first_size` is the size of the text before any filter.
  text_editor(std::string_view text, std::size_t first_size, offset_map& offsets) noexcept
      : text_(text), first_size_(first_size), offsets_(offsets) {}

  [[nodiscard]] std::string_view text() const noexcept { return text_; }

  /// The characters of both sides pair up in turn, and any extra ones stand for the last character
  /// before `end`. Throws a 400 if the text grows too far.
  void replace(std::size_t start, std::size_t end, std::string_view replacement);
  [[nodiscard]] std::string finish();

private:
  void append(std::string_view part);

  std::string_view text_;
  std::size_t first_size_;
  offset_map& offsets_;
  std::size_t copied_ = 0;
  std::string edited_;
};

}  // namespace troupe
