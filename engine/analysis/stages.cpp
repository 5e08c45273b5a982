#include "engine/analysis/stages.hpp"

#include <algorithm>

#include "engine/base/error.hpp"

namespace troupe {

void offset_map::anchor(std::size_t filtered, std::size_t original) {
  anchors_.push_back({static_cast<std::uint32_t>(filtered), static_cast<std::uint32_t>(original)});
}

std::uint32_t offset_map::original(std::uint32_t filtered) const noexcept {
  const auto after = std::ranges::upper_bound(anchors_, filtered, {}, &offset_pair::filtered);
  if (after == anchors_.begin())
    return filtered;
  return std::prev(after)->original + (filtered - std::prev(after)->filtered);
}

std::size_t max_token_length(const settings& options) {
  constexpr std::int64_t limit = 1 << 20;
  const std::int64_t length = options.integer("max_token_length", 255);
  if (length < 1 || length > limit)
    throw error{errors::illegal_argument, "[max_token_length] must be from 1 to {}, but is [{}]",
                limit, length};
  return static_cast<std::size_t>(length);
}

void refuse_option(const settings& options, std::string_view key) {
  if (options.contains(key))
    throw error{errors::illegal_argument, "the analysis option [{}] is not supported yet", key};
}

}  // namespace troupe
