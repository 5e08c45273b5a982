#include "engine/analysis/rewrite_rules.hpp"

#include <algorithm>
#include <utility>

#include "engine/analysis/characters.hpp"
#include "engine/base/split.hpp"

namespace troupe {

rewrite_rules::rewrite_rules(std::string_view rules) {
  while (!rules.empty()) {
    std::string_view to = take_until(' ', rules);
    const std::string_view from = take_until('>', to);
    add(std::string{from}, std::string{to});
  }
}

bool rewrite_rules::add(std::string from, std::string to) {
  first_bytes_.set(static_cast<unsigned char>(from.front()));
  growth_ = std::max(growth_, (to.size() + from.size() - 1) / from.size());
  return rules_.try_emplace(std::move(from), std::move(to)).second;
}

bool rewrite_rules::rewrite(std::string_view text, std::string& out) const {
  out.clear();
  std::size_t copied = 0;
  find_all(text, [&](std::size_t start, std::size_t end, std::string_view replacement) {
    out.append(text, copied, start - copied).append(replacement);
    copied = end;
  });
  if (copied > 0)
    out.append(text, copied);
  return copied > 0;
}

const rewrite_rules::rule_map::value_type* rewrite_rules::longest_match(
    std::string_view text) const {
  const rule_map::value_type* longest = nullptr;
  for (std::size_t size = 0; size < text.size();) {
    size = character_after(text, size);
    const auto next = rules_.lower_bound(text.substr(0, size));
    if (next == rules_.end() || !next->first.starts_with(text.substr(0, size)))
      break;
    if (next->first.size() == size)
      longest = &*next;
  }
  return longest;
}

}  // namespace troupe
