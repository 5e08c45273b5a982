// Tokenizers for scripts that put no spaces between words. ICU's dictionaries find the words.

#include <unicode/ubrk.h>
#include <unicode/utext.h>

#include <memory>
#include <utility>
#include <vector>

#include "engine/analysis/tokenizers/tokenizers.hpp"
#include "engine/base/error.hpp"

namespace troupe {
namespace {

void require_icu(UErrorCode status) {
  if (U_FAILURE(status) != 0)
    throw error{errors::internal, "ICU cannot break words: {}", u_errorName(status)};
}

UBreakIterator* word_breaker() {
  using owner = std::unique_ptr<UBreakIterator, decltype(&ubrk_close)>;
  thread_local const owner breaker = [] {
    UErrorCode status = U_ZERO_ERROR;
    owner opened{ubrk_open(UBRK_WORD, "", nullptr, 0, &status), ubrk_close};
    require_icu(status);
    return opened;
  }();
  return breaker.get();
}

void add_words(std::string_view text, std::size_t start, std::size_t end, token_type type,
               token_list& out) {
  UErrorCode status = U_ZERO_ERROR;
  UText run = UTEXT_INITIALIZER;
  utext_openUTF8(&run, &text[start], static_cast<std::int64_t>(end - start), &status);
  UBreakIterator* breaker = word_breaker();
  ubrk_setUText(breaker, &run, &status);
  utext_close(&run);
  require_icu(status);
  for (std::int32_t first = 0, next = 0; (next = ubrk_next(breaker)) != UBRK_DONE; first = next)
    out.add(start + static_cast<std::size_t>(first), start + static_cast<std::size_t>(next), type);
}

/// Splits as `standard` does, then finds the words in each run of tokens of one type.
tokenizer dictionary_tokenizer(const stage_definition& definition, token_type script) {
  // ICU needs memory in proportion to a run. No word is longer than its run.
  static constexpr std::size_t longest_run = 3072;
  tokenizer words = make_standard_tokenizer(definition);
  words.longest_term += longest_run;
  words.split = [split = std::move(words.split), script](std::string_view text, token_list& out) {
    split(text, out);
    const std::vector<token> found = std::exchange(out.tokens, {});
    out.position_count = 0;
    for (std::size_t next = 0; next < found.size();) {
      const token& first = found[next++];
      if (first.type != script) {
        out.add(first.start, first.end, first.type);
        continue;
      }
      while (next < found.size() && found[next].type == script &&
             found[next].start == found[next - 1].end &&
             found[next].start - first.start < longest_run)
        ++next;
      add_words(text, first.start, found[next - 1].end, script, out);
    }
  };
  return words;
}

}  // namespace

tokenizer make_chinese_tokenizer(const stage_definition& definition) {
  return dictionary_tokenizer(definition, token_type::ideographic);
}

tokenizer make_thai_tokenizer(const stage_definition& definition) {
  return dictionary_tokenizer(definition, token_type::southeast_asian);
}

}  // namespace troupe
