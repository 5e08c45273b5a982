#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace troupe {

/// How one value stands for all that a document has.
enum class value_mode : std::uint8_t { min, max, sum, avg, median };

/// Ignores case.
[[nodiscard]] std::optional<value_mode> value_mode_named(std::string_view name) noexcept;
[[nodiscard]] std::string_view name_of(value_mode mode) noexcept;

/// There must be a value. May reorder them.
[[nodiscard]] double reduce(value_mode mode, std::span<double> values) noexcept;
/// A mean is rounded to the nearest integer, and a sum saturates.
[[nodiscard]] std::int64_t reduce(value_mode mode, std::span<std::int64_t> values) noexcept;

}  // namespace troupe
