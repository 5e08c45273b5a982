#include "engine/base/suggestion.hpp"

#include <algorithm>

namespace troupe {

std::string did_you_mean(std::string_view typed, std::span<const std::string_view> names) {
  const auto is_near = [typed](std::string_view name) {
    const auto same =
        static_cast<std::size_t>(std::ranges::mismatch(typed, name).in1 - typed.begin());
    const std::size_t rest =
        std::max(std::max(typed.size(), name.size()) - same, std::size_t{1}) - 1;
    return std::min(typed.size(), name.size()) >= same + rest &&
           typed.ends_with(name.substr(name.size() - rest));
  };
  const auto found = std::ranges::find_if(names, is_near);
  return found == names.end() ? "" : " did you mean [" + std::string{*found} + "]?";
}

}  // namespace troupe
