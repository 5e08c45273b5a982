#include "engine/fetch/highlight/text_breaks.hpp"

#include <unicode/uchar.h>
#include <unicode/utf16.h>

#include <algorithm>
#include <array>

namespace troupe::highlighting {
namespace {

constexpr char32_t paragraph_separator = 0x2029;

char32_t next_character(std::u16string_view text, std::size_t& at) noexcept {
  const char16_t first = text[at++];
  if (U16_IS_LEAD(first) && at < text.size() && U16_IS_TRAIL(text[at]))
    return static_cast<char32_t>(U16_GET_SUPPLEMENTARY(first, text[at++]));
  return first;
}

bool is_among(char32_t character, std::u32string_view set) noexcept {
  return set.find(character) != std::u32string_view::npos;
}

bool has_category(char32_t character, std::uint32_t mask) noexcept {
  return (U_GET_GC_MASK(static_cast<UChar32>(character)) & mask) != 0;
}

bool is_danda(char32_t character) noexcept {
  return character == 0x964 || character == 0x965;
}

/// Classifies characters, and those of ASCII from a table.
template <auto Classify>
auto class_of(char32_t character) noexcept {
  static const auto ascii = [] {
    std::array<decltype(Classify(0)), 128> classes{};
    for (char32_t each = 0; each < classes.size(); ++each)
      classes[each] = Classify(each);
    return classes;
  }();
  return character < ascii.size() ? ascii[character] : Classify(character);
}

namespace sentence {

enum kind : std::uint8_t {
  lower,
  capital,
  digit_or_comma,
  space,
  period,
  terminator,
  opening,
  closing,
  quote,
  danda,
  paragraph,
  ignored,
};

kind classify(char32_t character) noexcept {
  if (has_category(character, U_GC_L_MASK))
    return has_category(character, U_GC_LL_MASK) ? lower : capital;
  if (has_category(character, U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK))
    return ignored;
  if (has_category(character, U_GC_N_MASK) || character == ',')
    return digit_or_comma;
  if (has_category(character, U_GC_ZS_MASK) || is_among(character, U"\t\r\f\n\u2028"))
    return space;
  if (is_among(character, U".\uff0e"))
    return period;
  if (is_among(character, U"!?\u3002\uff01\uff1f"))
    return terminator;
  if (is_among(character, U"\"'"))
    return quote;
  if (has_category(character, U_GC_PE_MASK | U_GC_PF_MASK))
    return closing;
  if (is_danda(character))
    return danda;
  return character == paragraph_separator ? paragraph : opening;
}

enum state : std::uint8_t {
  // In these, the sentence reaches at least this far.
  body,
  bang,  // After a terminator.
  tail,  // After a terminator and spaces.
  rest,  // After a danda.
  para,  // After a paragraph separator.
  // In these, it ends here if another turns out to begin.
  dot,   // After a period.
  gap,   // After a period and a space.
  wide,  // After a period and several spaces.
  cite,  // After a period and a quotation mark.
  // In these, punctuation may be opening the next sentence.
  lead,
  sign,  // The first such character after `wide` or `cite`.
  // These are final.
  next,  // The next sentence has begun.
  stop,
};

// clang-format off
constexpr std::array<std::array<state, ignored>, next> moves{{
    // a     A     1     space .     !     (     )     "     danda paragraph
    {body, body, body, body, dot,  bang, body, body, body, rest, para},  // body
    {stop, stop, stop, tail, bang, bang, stop, bang, bang, stop, para},  // bang
    {stop, stop, stop, tail, stop, stop, stop, stop, stop, stop, para},  // tail
    {stop, stop, stop, rest, stop, stop, stop, stop, stop, stop, stop},  // rest
    {stop, stop, stop, stop, stop, stop, stop, stop, stop, stop, stop},  // para
    {body, body, body, gap,  dot,  bang, lead, dot,  cite, lead, para},  // dot
    {body, next, body, wide, dot,  bang, lead, body, lead, lead, para},  // gap
    {next, next, body, wide, dot,  bang, sign, body, sign, sign, para},  // wide
    {next, next, body, gap,  dot,  bang, sign, dot,  cite, sign, para},  // cite
    {next, next, body, body, dot,  bang, lead, body, lead, lead, para},  // lead
    {next, next, stop, stop, stop, stop, lead, stop, lead, lead, stop},  // sign
}};
// clang-format on

}  // namespace sentence

namespace word {

/// A character may be of several kinds.
enum kind : std::uint16_t {
  letter = 1U << 0,
  digit = 1U << 1,
  mark = 1U << 2,
  within_word = 1U << 3,
  within_number = 1U << 4,
  before_number = 1U << 5,
  after_number = 1U << 6,
  danda = 1U << 7,
  space = 1U << 8,
  carriage_return = 1U << 9,
  line_end = 1U << 10,
  katakana = 1U << 11,
  hiragana = 1U << 12,
  ideograph = 1U << 13,
  takes_marks = 1U << 14,
  ignored = 1U << 15,
};

unsigned east_asian_kinds(char32_t character) noexcept {
  const auto lies_in = [character](char32_t first, char32_t last) {
    return character >= first && character <= last;
  };
  if (character == 0x3005 || lies_in(0x4e00, 0x9fa5) || lies_in(0xf900, 0xfa2d))
    return ideograph;
  if (lies_in(0x3099, 0x309c) || lies_in(0x30fb, 0x30fc))
    return katakana | hiragana;
  if (lies_in(0x30a1, 0x30fe))
    return katakana;
  return lies_in(0x3041, 0x3094) || lies_in(0x309d, 0x309e) ? unsigned{hiragana} : 0U;
}

unsigned classify(char32_t character) noexcept {
  const auto is = [character](std::uint32_t mask) { return has_category(character, mask); };
  if (is(U_GC_CF_MASK) && character != 0xad)
    return ignored;
  unsigned kinds = east_asian_kinds(character);
  const auto add = [&kinds](kind more, bool applies) { kinds |= applies ? unsigned{more} : 0U; };
  add(letter, kinds == 0 && is(U_GC_L_MASK | U_GC_MC_MASK));
  add(digit, is(U_GC_N_MASK));
  add(mark, is(U_GC_MN_MASK | U_GC_ME_MASK));
  add(within_word, is(U_GC_PD_MASK | U_GC_PC_MASK) || is_among(character, U"\u00ad\u2027\"'."));
  add(within_number, is_among(character, U"\"',.\u066b"));
  add(before_number, (is(U_GC_SC_MASK) && character != 0xa2) || is_among(character, U"#."));
  add(after_number, is_among(character, U"%&\u00a2\u066a\u2030\u2031"));
  add(danda, is_danda(character));
  add(space, is(U_GC_ZS_MASK) || character == '\t');
  add(carriage_return, character == '\r');
  add(line_end, is_among(character, U"\n\f\u2028\u2029"));
  add(takes_marks,
      !is(U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CC_MASK | U_GC_CF_MASK | U_GC_ZL_MASK | U_GC_ZP_MASK));
  return kinds;
}

/// A place in a text, which moves only over the kinds of character that it is told to.
class reader {
public:
  reader(std::u16string_view text, std::size_t at) noexcept : text_(text), at_(at) {
    skip_ignored();
  }

  [[nodiscard]] std::size_t at() const noexcept { return at_; }

  [[nodiscard]] unsigned peek() const noexcept {
    std::size_t at = at_;
    return at == text_.size() ? 0 : class_of<classify>(next_character(text_, at));
  }

  bool take(unsigned kinds) noexcept {
    if ((peek() & kinds) == 0)
      return false;
    next_character(text_, at_);
    skip_ignored();
    return true;
  }

  void take_all(unsigned kinds) noexcept {
    while (take(kinds)) {
    }
  }

  /// Takes a run of the kind `part`, with its marks and with single `joiner`s inside it.
  bool take_joined(kind part, kind joiner) noexcept {
    if (!take(part))
      return false;
    for (reader ahead = *this;; *this = ahead) {
      ahead.take_all(part | mark);
      *this = ahead;
      if (!ahead.take(joiner) || !ahead.take(part))
        return true;
    }
  }

private:
  void skip_ignored() noexcept {
    while (peek() == ignored)
      next_character(text_, at_);
  }

  std::u16string_view text_;
  std::size_t at_;
};

/// Words and numbers in turn, with the signs that go before and after a number.
std::size_t end_of_letters_and_digits(reader in) noexcept {
  const bool has_sign = in.take(before_number);
  if (!has_sign && in.take_joined(letter, within_word))
    in.take(danda);
  while (in.take_joined(digit, within_number)) {
    if (in.take(after_number) || !in.take_joined(letter, within_word))
      break;
    in.take(danda);
  }
  return in.at();
}

std::size_t end_of_blank(reader in) noexcept {
  if (in.take(space))
    in.take_all(space | mark);
  in.take(carriage_return);
  in.take(line_end);
  return in.at();
}

std::size_t end_of_run(reader in, unsigned first, unsigned rest) noexcept {
  if (in.take(first))
    in.take_all(rest);
  return in.at();
}

}  // namespace word
}  // namespace

std::size_t end_of_sentence(std::u16string_view text, std::size_t from) noexcept {
  using namespace sentence;
  std::size_t at = from;
  next_character(text, at);
  std::size_t sure_end = at;
  std::size_t likely_end = 0;
  state now = body;
  for (at = from; at < text.size();) {
    if (const kind read = class_of<classify>(next_character(text, at)); read != ignored)
      now = moves[now][read];
    if (now >= next)
      return now == next ? likely_end : sure_end;
    if (now < dot)
      sure_end = at;
    else if (now < lead)
      likely_end = at;
  }
  return likely_end == text.size() ? likely_end : sure_end;
}

std::size_t end_of_word(std::u16string_view text, std::size_t from) noexcept {
  using namespace word;
  const reader in{text, from};
  const unsigned first = in.peek();
  if (first == 0 && in.at() < text.size()) {  // A control character stands alone.
    std::size_t end = in.at();
    next_character(text, end);
    return reader{text, end}.at();
  }
  std::size_t end =
      std::max(end_of_run(in, first, (first & takes_marks) != 0 ? unsigned{word::mark} : 0U),
               (first & (space | carriage_return)) != 0 ? end_of_blank(in) : 0);
  if ((first & (letter | digit | before_number)) != 0)
    end = std::max(end, end_of_letters_and_digits(in));
  for (const kind script : {katakana, hiragana, ideograph})
    if ((first & script) != 0)
      end = std::max(end, end_of_run(in, script, script));
  return end;
}

void text_breaks::find_past(std::uint32_t offset) {
  while (found_.back() <= offset && found_.back() < text_.size())
    found_.push_back(static_cast<std::uint32_t>(rule_(text_, found_.back())));
}

std::uint32_t text_breaks::before(std::uint32_t offset) {
  find_past(offset);
  return *std::prev(std::lower_bound(found_.begin() + 1, found_.end(), offset));
}

std::uint32_t text_breaks::after(std::uint32_t offset) {
  find_past(offset);
  return *std::upper_bound(found_.begin(), found_.end() - 1, offset);
}

}  // namespace troupe::highlighting
