#include "engine/analysis/token_edits.hpp"

#include "engine/analysis/characters.hpp"
#include "engine/base/error.hpp"
#include "engine/base/utf8.hpp"

namespace troupe {

void refuse_token_count(const token_list& list) {
  throw error{errors::illegal_argument,
              "analysis turns a text of [{}] bytes into more tokens than the limit of [{}]",
              list.original.size(), list.original.size() + max_added_tokens};
}

void require_room_for_bytes(const token_list& list, std::size_t size) {
  constexpr std::size_t spare_bytes = std::size_t{128} << 20;
  const std::size_t limit = 4 * list.original.size() + spare_bytes;
  if (size > limit)
    throw error{errors::illegal_argument,
                "analysis turns a text of [{}] bytes into more than the limit of [{}] bytes",
                list.original.size(), limit};
}

void set_term(token_list& list, token& each, std::string_view term) {
  if (!list.term(each).starts_with(term)) {
    require_room_for_bytes(list, list.bytes.size() + term.size());
    each.term_offset = static_cast<std::uint32_t>(list.bytes.size());
    list.bytes += term;
  }
  each.term_size = static_cast<std::uint32_t>(term.size());
}

std::function<void(token_list&)> editing_letters(edited_terms which, letter_edit edit) {
  return [which, edit = std::move(edit)](token_list& list) {
    std::u32string letters;
    std::string term;
    for (token& each : list.tokens) {
      if (which == edited_terms::not_ascii ? is_ascii(list.term(each))
                                           : which == edited_terms::not_keywords && each.is_keyword)
        continue;
      decode_letters(list.term(each), letters);
      edit(letters);
      encode_letters(letters, term);
      set_term(list, each, term);
    }
  };
}

term_offsets::term_offsets(const token_list& list, const token& each) noexcept
    : term_(list.term(each)),
      text_(list.original.substr(each.start, each.end - each.start)),
      start_(each.start),
      // The sizes come first, since many short terms may stand for one long text.
      are_known_(text_.size() <= 3 * term_.size() && utf16_size(term_) == utf16_size(text_)) {}

std::uint32_t term_offsets::at(std::size_t term_offset) noexcept {
  for (; term_offset_ < term_offset && text_offset_ < text_.size();
       term_offset_ = character_after(term_, term_offset_))
    text_offset_ = character_after(text_, text_offset_);
  return start_ + static_cast<std::uint32_t>(text_offset_);
}

}  // namespace troupe
