#include "engine/analysis/text_editor.hpp"

#include <algorithm>

#include "engine/analysis/characters.hpp"
#include "engine/base/error.hpp"

namespace troupe {

void offset_map::anchor(std::size_t filtered, std::size_t original) {
  const offset_pair last = anchors_.empty() ? offset_pair{0, 0} : anchors_.back();
  if (original + last.filtered != filtered + last.original)
    anchors_.push_back(
        {static_cast<std::uint32_t>(filtered), static_cast<std::uint32_t>(original)});
}

std::uint32_t offset_map::original(std::uint32_t filtered) const noexcept {
  const auto after = std::ranges::upper_bound(anchors_, filtered, {}, &offset_pair::filtered);
  if (after == anchors_.begin())
    return filtered;
  return std::prev(after)->original + (filtered - std::prev(after)->filtered);
}

void text_editor::replace(std::size_t start, std::size_t end, std::string_view replacement) {
  append(text_.substr(copied_, start - copied_));
  const std::size_t first = edited_.size();
  append(replacement);
  const std::size_t last = character_before(text_, end);
  std::size_t original = start;
  for (std::size_t at = 0; at < replacement.size(); at = character_after(replacement, at)) {
    offsets_.anchor(first + at, std::min(original, last));
    if (original < end)
      original = character_after(text_, original);
  }
  offsets_.anchor(edited_.size(), end);
  copied_ = end;
}

std::string text_editor::finish() {
  append(text_.substr(copied_));
  return std::move(edited_);
}

void text_editor::append(std::string_view part) {
  constexpr std::size_t spare_bytes = 1024;
  constexpr std::size_t most_added = std::size_t{64} << 20;
  const std::size_t limit =
      std::min(first_size_ * max_growth + spare_bytes, first_size_ + most_added);
  if (edited_.size() + part.size() > limit)
    throw error{errors::illegal_argument,
                "character filters expand a text of [{}] bytes past the limit of [{}]", first_size_,
                limit};
  edited_ += part;
}

}  // namespace troupe
