#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

/// What kind of text a token was made from.
enum class token_type : std::uint8_t {
  word,
  alphanumeric,
  number,
  southeast_asian,
  ideographic,
  hiragana,
  katakana,
  hangul,
  emoji,
  url,
  email,
  cjk_single,
  cjk_double,
  shingle,
  synonym,
  gram,
  fingerprint,
};

/// Lucene's name for it, such as `<ALPHANUM>`.
[[nodiscard]] std::string_view name_of(token_type type) noexcept;

struct token {
  /// Where the term lies in `token_list::bytes`.
  std::uint32_t term_offset;
  std::uint32_t term_size;
  /// From 0. Never lower than the previous token's; equal if stacked on it.
  std::uint32_t position;
  /// The bytes of the original text that the token stands for.
  std::uint32_t start;
  std::uint32_t end;
  token_type type;
  /// Stemmers leave a keyword alone.
  bool is_keyword = false;
  /// How many positions it spans. More than one makes the tokens a graph.
  std::uint16_t position_length = 1;
};

/// The tokens of one text. Each stage of an analyzer works on the whole list, so no call is made
/// per token. Reusing one list saves its allocations.
struct token_list {
  /// After `analyzer::analyze`, this many bytes past the end of any term may be read.
  static constexpr std::size_t slack = 16;

  [[nodiscard]] std::string_view term(const token& each) const noexcept {
    return {bytes.data() + each.term_offset, each.term_size};
  }

  /// For a tokenizer that has copied its text to `bytes`: adds that range at the next position.
  void add(std::size_t start, std::size_t end, token_type type) {
    token& added = tokens.emplace_back();
    added.term_offset = added.start = static_cast<std::uint32_t>(start);
    added.end = static_cast<std::uint32_t>(end);
    added.term_size = static_cast<std::uint32_t>(end - start);
    added.position = position_count++;
    added.type = type;
  }

  /// Whether a query must follow the paths that `position_length` draws. Shingles and bigrams
  /// beside their parts also span positions, but are searched as if they were merely stacked.
  [[nodiscard]] bool is_graph() const noexcept;

  /// Valid UTF-8. Terms may overlap, so a filter that changes one term writes it anew at the end.
  std::string bytes;
  std::vector<token> tokens;
  /// How many positions the text takes, counting those of removed tokens.
  std::uint32_t position_count = 0;
  /// Set by the filters whose tokens `is_graph` passes over.
  bool has_overlapping_grams = false;
  /// For the stages: the text that offsets refer to. It dangles once they have run.
  std::string_view original{};
};

}  // namespace troupe
