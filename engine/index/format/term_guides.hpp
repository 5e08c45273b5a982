#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

// What a dictionary keeps to find terms that do not lie together, without reading the others.
namespace troupe {

/// Tells by 16 bits for each term which terms may end in some bytes, in either case. The four
/// nibbles are hashes of the last two, three, four and five bytes.
class ending_filter {
public:
  static constexpr std::size_t shortest = 2;
  static constexpr std::size_t longest = 5;

  [[nodiscard]] static std::uint16_t mark_of(std::string_view term) noexcept;

  /// `ending` has `shortest` bytes or more.
  explicit ending_filter(std::string_view ending) noexcept;

  /// The place of the first mark from `from` on that passes, or `marks.size()`.
  [[nodiscard]] std::size_t find(std::span<const std::uint16_t> marks,
                                 std::size_t from) const noexcept;

private:
  std::uint16_t mask_;
  std::uint16_t wanted_;
};

/// The greatest weight in each block of terms, which is level 0, then in each 16 of those, and so
/// on up to one.
class peak_tree {
public:
  static constexpr std::size_t fan_out = 16;

  /// How many numbers the tree over this many blocks has.
  [[nodiscard]] static std::size_t size_for(std::size_t blocks) noexcept;
  /// Appends the higher levels to level 0.
  static void complete(std::vector<std::uint32_t>& peaks);

  peak_tree(std::span<const std::uint32_t> peaks, std::size_t blocks) noexcept
      : peaks_(peaks), blocks_(blocks) {}

  [[nodiscard]] std::span<const std::uint32_t> level(std::size_t height) const noexcept;

private:
  std::span<const std::uint32_t> peaks_;
  std::size_t blocks_;
};

}  // namespace troupe
