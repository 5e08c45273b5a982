#include "actors/cluster/routing.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "engine/base/utf8.hpp"

namespace troupe {
namespace {

/// Takes 16 bits at a time, so that no UTF-16 copy of the text is needed.
class murmur3 {
public:
  void add(std::uint32_t unit) {
    if (++units_ % 2 == 1) {
      half_block_ = unit;
      return;
    }
    hash_ = std::rotl(hash_ ^ scramble(half_block_ | unit << 16), 13) * 5 + 0xe6546b64;
  }

  [[nodiscard]] std::uint32_t finish() const {
    std::uint32_t hash = units_ % 2 == 1 ? hash_ ^ scramble(half_block_) : hash_;
    hash ^= units_ * 2;
    hash = (hash ^ hash >> 16) * 0x85ebca6b;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35;
    return hash ^ hash >> 16;
  }

private:
  static std::uint32_t scramble(std::uint32_t block) {
    return std::rotl(block * 0xcc9e2d51, 15) * 0x1b873593;
  }

  std::uint32_t hash_ = 0;
  std::uint32_t half_block_ = 0;
  std::uint32_t units_ = 0;
};

std::uint32_t floor_mod(std::int64_t value, std::uint32_t divisor) {
  return static_cast<std::uint32_t>((value % divisor + divisor) % divisor);
}

std::uint32_t shard_at(const shard_routing& layout, std::int32_t hash, std::uint32_t offset) {
  const auto shifted = static_cast<std::int32_t>(static_cast<std::uint32_t>(hash) + offset);
  return floor_mod(shifted, layout.routing_shards) / (layout.routing_shards / layout.shards);
}

}  // namespace

std::int32_t routing_hash(std::string_view text) {
  murmur3 hash;
  for (std::size_t offset = 0; offset < text.size();) {
    const char32_t code_point = next_code_point(text, offset);
    if (utf16_size(code_point) == 1) {
      hash.add(code_point);
    } else {
      hash.add(0xD7C0 + (code_point >> 10));
      hash.add(0xDC00 + (code_point & 0x3FF));
    }
  }
  return static_cast<std::int32_t>(hash.finish());
}

std::uint32_t shard_routing::default_routing_shards(std::uint32_t shards) noexcept {
  return shards << std::max(1, 10 - static_cast<int>(std::bit_width(shards - 1)));
}

std::uint32_t shard_routing::shard_of(std::string_view id, std::string_view routing) const {
  if (shards == 1)
    return 0;
  const std::uint32_t offset =
      partition_size == 1 ? 0 : floor_mod(routing_hash(id), partition_size);
  return shard_at(*this, routing_hash(routing.empty() ? id : routing), offset);
}

std::vector<std::uint32_t> shard_routing::shards_of(std::span<const std::string> routings) const {
  std::vector<std::uint32_t> chosen(shards);
  std::iota(chosen.begin(), chosen.end(), 0);
  if (routings.empty())
    return chosen;
  std::vector<bool> reached(shards);
  for (const std::string& routing : routings) {
    const std::int32_t hash = routing_hash(routing);
    for (std::uint32_t offset = 0; offset < partition_size; ++offset)
      reached[shard_at(*this, hash, offset)] = true;
  }
  std::erase_if(chosen, [&](std::uint32_t shard) { return !reached[shard]; });
  return chosen;
}

}  // namespace troupe
