#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/analysis/analyzer.hpp"
#include "engine/analysis/token_list.hpp"

// The three kinds of stage in an analyzer. A stage is immutable and cheap to copy. To add one,
// write its factory, declare it in its folder's header and name it in `stage_catalog.cpp`.
namespace troupe {

class text_editor;

inline constexpr std::size_t unbounded = std::numeric_limits<std::size_t>::max();

/// Multiplies two bounds, of which either may be `unbounded`.
[[nodiscard]] constexpr std::size_t times(std::size_t left, std::size_t right) noexcept {
  return right != 0 && left > unbounded / right ? unbounded : left * right;
}

/// What becomes of a filter when the rules of a later synonym filter are analyzed.
enum class rule_role : std::uint8_t { applied, skipped, refused };

/// What a chain must know about a stage without running it.
struct stage_traits {
  /// At most how many times as large it makes any one term, and all terms with a byte to spare for
  /// each. A stage that may throw for any other reason than size is `unbounded`.
  std::size_t growth = 1;
  /// About how many tokens it makes of a word. At least 2 if it may stack them.
  std::size_t weight = 1;
  /// Whether it changes a term but never splits, drops or stems it.
  bool normalizes = false;
  /// Whether it reads or sets `token::is_keyword`.
  bool heeds_keywords = false;
  bool is_search_only = false;
  rule_role in_synonym_rules = rule_role::applied;
  std::optional<shingle_sizes> shingles{};
};

struct char_filter {
  stage_traits traits{};
  std::function<void(text_editor&)> apply{};
  std::string name{};
};

struct tokenizer {
  /// Its growth leaves room for a change of case, which may make a term half as long again.
  stage_traits traits{.growth = 2};
  /// In bytes, however the case of a term is changed later.
  std::size_t longest_term = unbounded;
  /// The list has no tokens yet, and a copy of the text as its bytes.
  std::function<void(std::string_view, token_list&)> split{};
  std::string name{};
};

struct token_filter {
  stage_traits traits{};
  std::function<void(token_list&)> apply{};
  /// If set, it stands for `apply` where each token must stay one: in normalizers and rules.
  std::function<void(token_list&)> apply_singly{};
  std::string name{};

  [[nodiscard]] token_filter single_form() const;
};

struct analyzer_chain {
  /// Runs the character filters and the tokenizer. `watch` sees the text after each of the former.
  void tokenize(std::string_view text, token_list& out,
                const std::function<void(std::string_view)>& watch = {}) const;

  std::vector<char_filter> char_filters{};
  tokenizer splitter{};
  std::vector<token_filter> filters{};
  std::string name{};
  /// Whether a user put it together, so that `_analyze` explains it stage by stage.
  bool is_custom = false;
  std::uint32_t position_gap = analyzer::default_position_gap;
  std::uint32_t offset_gap = 1;
};

}  // namespace troupe
