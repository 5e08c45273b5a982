#pragma once

#include <cstdint>
#include <string_view>

namespace troupe {

/// xxHash3, 64 bits. Seeding it with where the bytes belong also detects misplaced bytes.
[[nodiscard]] std::uint64_t checksum(std::string_view bytes, std::uint64_t seed) noexcept;

}  // namespace troupe
