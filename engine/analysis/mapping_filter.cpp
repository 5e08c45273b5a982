#include <algorithm>
#include <charconv>
#include <map>

#include "engine/analysis/stages.hpp"
#include "engine/base/error.hpp"
#include "engine/base/utf8.hpp"

namespace troupe {
namespace {

[[noreturn]] void refuse_escape(std::string_view text) {
  throw error{errors::illegal_argument, "Invalid escaped char in [{}]", text};
}

/// Reads `\uXXXX` at `offset` and moves past it.
char32_t read_code_unit(std::string_view text, std::size_t& offset) {
  const std::string_view escape = text.substr(offset, 6);
  std::uint16_t unit = 0;
  if (escape.size() < 6 || !escape.starts_with("\\u") ||
      std::from_chars(escape.begin() + 2, escape.end(), unit, 16).ptr != escape.end())
    refuse_escape(text);
  offset += escape.size();
  return unit;
}

char32_t read_unicode_escape(std::string_view text, std::size_t& offset) {
  const char32_t first = read_code_unit(text, offset);
  if (first < 0xD800 || first > 0xDFFF)
    return first;
  const char32_t second = read_code_unit(text, offset);
  if (first > 0xDBFF || second < 0xDC00 || second > 0xDFFF)
    refuse_escape(text);
  return 0x10000 + ((first - 0xD800) << 10) + (second - 0xDC00);
}

std::string_view trim(std::string_view text) noexcept {
  constexpr std::string_view blanks = " \t\n\r";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string unescape(std::string_view text) {
  constexpr std::string_view letters = "ntrbf";
  constexpr std::string_view controls = "\n\t\r\b\f";
  std::string plain;
  for (std::size_t offset = 0; offset < text.size();) {
    if (text[offset] != '\\') {
      plain += text[offset++];
    } else if (offset + 1 == text.size()) {
      refuse_escape(text);
    } else if (text[offset + 1] == 'u') {
      append_code_point(plain, read_unicode_escape(text, offset));
    } else {
      const std::size_t control = letters.find(text[offset + 1]);
      plain += control == std::string_view::npos ? text[offset + 1] : controls[control];
      offset += 2;
    }
  }
  return plain;
}

/// Replaces strings by rules such as `ph => f`. The longest match wins.
class mapping_filter final : public char_filter {
public:
  explicit mapping_filter(const std::vector<std::string>& rules) {
    for (const std::string_view rule : rules) {
      const std::size_t arrow = rule.rfind("=>");
      if (arrow == std::string_view::npos && rule.starts_with('#'))
        continue;
      std::string from = unescape(trim(rule.substr(0, arrow)));
      if (arrow == std::string_view::npos || from.empty())
        throw error{errors::illegal_argument, "Invalid mapping rule : [{}]", rule};
      std::string to = unescape(trim(rule.substr(arrow + 2)));
      if (!rules_.try_emplace(from, std::move(to)).second)
        throw error{errors::illegal_argument, "match \"{}\" was already added", from};
    }
  }

  [[nodiscard]] std::string apply(std::string_view text, std::size_t limit,
                                  offset_map& offsets) const override {
    std::string out;
    for (std::size_t offset = 0; offset < text.size() && out.size() <= limit;) {
      const auto* rule = longest_match(text.substr(offset));
      if (rule == nullptr) {
        out += text[offset++];
        continue;
      }
      anchor_replacement(*rule, offset, out.size(), offsets);
      out += rule->second;
      offset += rule->first.size();
      offsets.anchor(out.size(), offset);
    }
    return out;
  }

private:
  using rule_map = std::map<std::string, std::string, std::less<>>;

  [[nodiscard]] const rule_map::value_type* longest_match(std::string_view text) const {
    const rule_map::value_type* longest = nullptr;
    for (std::size_t size = 1; size <= text.size(); ++size) {
      const auto next = rules_.lower_bound(text.substr(0, size));
      if (next == rules_.end() || !next->first.starts_with(text.substr(0, size)))
        break;
      if (next->first.size() == size)
        longest = &*next;
    }
    return longest;
  }

  /// Pairs the characters of both sides in turn; any extra ones all stand for the last original.
  static void anchor_replacement(const rule_map::value_type& rule, std::size_t original_start,
                                 std::size_t filtered_start, offset_map& offsets) {
    std::size_t original = 0;
    for (std::size_t filtered = 0; filtered < rule.second.size();) {
      offsets.anchor(filtered_start + filtered, original_start + original);
      static_cast<void>(next_code_point(rule.second, filtered));
      std::size_t next = original;
      static_cast<void>(next_code_point(rule.first, next));
      if (next < rule.first.size())
        original = next;
    }
  }

  rule_map rules_;
};

}  // namespace

std::shared_ptr<const char_filter> make_mapping_filter(const settings& options) {
  refuse_option(options, "mappings_path");
  if (!options.contains("mappings"))
    throw error{errors::illegal_argument,
                "mapping requires either `mappings` or `mappings_path` to be configured"};
  return std::make_shared<mapping_filter>(options.list("mappings"));
}

}  // namespace troupe
