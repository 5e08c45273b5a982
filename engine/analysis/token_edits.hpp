#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/analysis/token_list.hpp"

// What stages do to a list of tokens. Whatever makes the list grow throws a 400 past the limits.
namespace troupe {

/// How many more tokens a text may have than it has bytes.
inline constexpr std::size_t max_added_tokens = std::size_t{8} << 20;

[[noreturn]] void refuse_token_count(const token_list& list);

/// Throws unless the text may have `count` tokens.
inline void require_room_for_tokens(const token_list& list, std::size_t count) {
  if (count > list.original.size() + max_added_tokens)
    refuse_token_count(list);
}

/// Throws unless the text's terms may take `size` bytes. Terms that overlap cost the list nothing,
/// but their readers pay for each.
void require_room_for_bytes(const token_list& list, std::size_t size);

/// Keeps the bytes of the term from `start` to `end`.
inline void narrow_term(token& each, std::size_t start, std::size_t end) noexcept {
  each.term_offset += static_cast<std::uint32_t>(start);
  each.term_size = static_cast<std::uint32_t>(end - start);
}

/// Views of other terms may dangle afterwards.
void set_term(token_list& list, token& each, std::string_view term);

/// Drops the tokens that `keep` refuses, and leaves their positions empty. It sees them in order.
template <class Keep>
void keep_tokens(token_list& list, Keep keep) {
  std::size_t kept = 0;
  for (token& each : list.tokens)
    if (keep(each))
      list.tokens[kept++] = each;
  list.tokens.resize(kept);
}

using letter_edit = std::function<void(std::u32string&)>;

enum class edited_terms : std::uint8_t { all, not_ascii, not_keywords };

/// A filter that has `edit` change the code points of each term.
[[nodiscard]] std::function<void(token_list&)> editing_letters(edited_terms which,
                                                               letter_edit edit);

/// Takes a list's tokens, and writes others in their place.
class token_writer {
public:
  explicit token_writer(token_list& list) : list_(list), input_(std::exchange(list.tokens, {})) {
    list.tokens.reserve(input_.size());
  }

  [[nodiscard]] const std::vector<token>& input() const noexcept { return input_; }
  /// How many positions a token of the input lies after the one before it, or after position -1.
  [[nodiscard]] std::uint32_t step_of(std::size_t index) const noexcept {
    return input_[index].position + 1 - (index == 0 ? 0 : input_[index - 1].position + 1);
  }
  /// The empty positions after the input's last token. Ask before `finish`.
  [[nodiscard]] std::uint32_t trailing_positions() const noexcept {
    return list_.position_count - positions_of(input_);
  }

  /// Adds a token at its own position.
  token& add(const token& each) {
    require_room_for_tokens(list_, list_.tokens.size() + 1);
    return list_.tokens.emplace_back(each);
  }
  /// Adds a token `step` positions after the last one added.
  token& add(token each, std::uint32_t step) {
    const std::uint32_t after = positions_of(list_.tokens) + step;
    each.position = after == 0 ? 0 : after - 1;
    return add(each);
  }
  /// For a filter that adds by steps: counts the positions anew.
  void finish() noexcept {
    list_.position_count = positions_of(list_.tokens) + trailing_positions();
  }

private:
  [[nodiscard]] static std::uint32_t positions_of(const std::vector<token>& tokens) noexcept {
    return tokens.empty() ? 0 : tokens.back().position + 1;
  }

  token_list& list_;
  std::vector<token> input_;
};

/// Finds where the parts of a term lie in the original text.
class term_offsets {
public:
  /// Do not change the list's bytes while using it.
  term_offsets(const token_list& list, const token& each) noexcept;

  /// Whether the term is as long as its text, in UTF-16 code units. If not, a filter has changed
  /// it, and nothing finer is known than the token's own offsets.
  [[nodiscard]] bool are_known() const noexcept { return are_known_; }
  /// The offset in the text of a byte of the term, but at most the token's end. Ask in order.
  [[nodiscard]] std::uint32_t at(std::size_t term_offset) noexcept;

private:
  std::string_view term_;
  std::string_view text_;
  std::uint32_t start_;
  bool are_known_;
  std::size_t term_offset_ = 0;
  std::size_t text_offset_ = 0;
};

}  // namespace troupe
