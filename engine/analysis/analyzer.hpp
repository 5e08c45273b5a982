#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/analysis/token_list.hpp"

namespace troupe {

struct analyzer_chain;

/// The sizes of the shingles that an analyzer makes.
struct shingle_sizes {
  std::uint32_t min = 2;
  std::uint32_t max = 2;
  bool has_unigrams = true;
};

/// A chain of character filters, a tokenizer and token filters. Any thread may call.
class analyzer {
public:
  static constexpr std::uint32_t default_position_gap = 100;

  explicit analyzer(analyzer_chain chain);
  ~analyzer();

  /// Replaces what `out` holds with the tokens of `text`, which is valid UTF-8. Throws only what
  /// `check` does: documents are analyzed after their write was acknowledged.
  void analyze(std::string_view text, token_list& out) const;
  /// `text` after the filters that change a term but never split, drop or stem it, as the terms of
  /// a prefix, wildcard, fuzzy or range query in a query string are treated.
  [[nodiscard]] std::string normalize(std::string_view text) const;

  /// Throws a 400 if `text` would grow past the limits of analysis. Returns a bound on both its
  /// tokens and its positions. Takes no time unless the chain can make a text grow.
  [[nodiscard]] std::size_t check(std::string_view text) const;

  /// No term is longer than this many bytes, whatever the text.
  [[nodiscard]] std::size_t longest_term() const noexcept { return longest_term_; }
  /// About how many times as many tokens it makes as `standard` does, and at least 1.
  [[nodiscard]] std::size_t weight() const noexcept { return weight_; }
  /// The positions to leave free between two texts, unless a field says otherwise.
  [[nodiscard]] std::uint32_t position_gap() const noexcept;
  /// Those of its first `shingle` filter, if it has one.
  [[nodiscard]] std::optional<shingle_sizes> shingles() const noexcept;
  /// Throws a 400 if it has a filter that is `updateable`, and so only for searches.
  void require_fit_for_indexing(std::string_view name) const;

  [[nodiscard]] const analyzer_chain& chain() const noexcept { return *chain_; }

private:
  std::unique_ptr<const analyzer_chain> chain_;
  std::size_t longest_term_ = 0;
  std::size_t weight_ = 1;
  /// The most tokens that a byte of text can become, or 0 if only analyzing it can tell.
  std::size_t tokens_per_byte_ = 0;
};

/// One that needs no definition, such as `standard` or `english`. Null for any other name.
[[nodiscard]] std::shared_ptr<const analyzer> built_in_analyzer(std::string_view name);

}  // namespace troupe
