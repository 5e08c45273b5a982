#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/analysis/token_list.hpp"

namespace troupe {

class char_filter;
class offset_map;
class tokenizer;
class token_filter;

/// A chain of character filters, a tokenizer and token filters. Any thread may call.
class analyzer {
public:
  static constexpr std::uint32_t default_position_gap = 100;

  analyzer(std::vector<std::shared_ptr<const char_filter>> char_filters,
           std::shared_ptr<const tokenizer> splitter,
           std::vector<std::shared_ptr<const token_filter>> token_filters,
           std::uint32_t position_gap = default_position_gap);

  /// Replaces what `out` holds with the tokens of `text`, which is valid UTF-8. Throws only what
  /// `check` does: documents are analyzed after their write was acknowledged.
  void analyze(std::string_view text, token_list& out) const;
  /// `text` after the filters that change a term but never split, drop or stem it, as the terms of
  /// a prefix, wildcard, fuzzy or range query in a query string are treated.
  [[nodiscard]] std::string normalize(std::string_view text) const;

  /// Throws a 400 if the character filters would make `text` far longer. Returns its filtered size.
  [[nodiscard]] std::size_t check(std::string_view text) const;

  /// No term is longer than this many bytes, whatever the text.
  [[nodiscard]] std::size_t longest_term() const noexcept;
  /// The positions to leave free between two texts, unless a field says otherwise.
  [[nodiscard]] std::uint32_t position_gap() const noexcept { return position_gap_; }

private:
  [[nodiscard]] std::string filter(std::string_view text, std::vector<offset_map>& maps) const;
  void tokenize_filtered(std::string_view text, token_list& out) const;

  std::vector<std::shared_ptr<const char_filter>> char_filters_;
  std::shared_ptr<const tokenizer> tokenizer_;
  std::vector<std::shared_ptr<const token_filter>> token_filters_;
  std::uint32_t position_gap_;
};

/// `standard`, `simple`, `whitespace` or `keyword`. Null for any other name.
[[nodiscard]] std::shared_ptr<const analyzer> built_in_analyzer(std::string_view name);

}  // namespace troupe
