#pragma once

#include <bitset>
#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace troupe {

/// Rules that replace one string by another. A text is read from left to right, the longest match
/// wins, and what replaced it is not read again.
class rewrite_rules {
public:
  rewrite_rules() = default;
  /// From rules such as `ä>a aa>a h>`, with spaces between.
  explicit rewrite_rules(std::string_view rules);

  /// False if `from`, which is not empty, has a rule already.
  bool add(std::string from, std::string to);
  /// At most how many times as long they make a text.
  [[nodiscard]] std::size_t growth() const noexcept { return growth_; }

  /// Calls `replace(start, end, replacement)` for each match.
  template <class Replace>
  void find_all(std::string_view text, Replace replace) const {
    for (std::size_t offset = 0; offset < text.size();) {
      const bool may_match = first_bytes_[static_cast<unsigned char>(text[offset])];
      const auto* rule = may_match ? longest_match(text.substr(offset)) : nullptr;
      const std::size_t end = offset + (rule == nullptr ? 1 : rule->first.size());
      if (rule != nullptr)
        replace(offset, end, std::string_view{rule->second});
      offset = end;
    }
  }

  /// False if nothing matches. Otherwise `out` holds the new text.
  bool rewrite(std::string_view text, std::string& out) const;

private:
  using rule_map = std::map<std::string, std::string, std::less<>>;

  [[nodiscard]] const rule_map::value_type* longest_match(std::string_view text) const;

  rule_map rules_;
  std::bitset<256> first_bytes_;
  std::size_t growth_ = 1;
};

}  // namespace troupe
