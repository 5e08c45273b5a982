#include <utility>

#include "engine/analysis/characters.hpp"
#include "engine/analysis/filters/filters.hpp"
#include "engine/analysis/tokenizers/character_set.hpp"
#include "engine/analysis/tokenizers/tokenizers.hpp"
#include "engine/base/error.hpp"
#include "engine/base/utf8.hpp"

namespace troupe {
namespace {

constexpr std::size_t usual_max_length = 255;

enum class run_of : bool { others, members };

/// Makes a token of each run of characters in, or outside, a set.
tokenizer run_tokenizer(run_of kind, character_set set, std::size_t max_length) {
  return {
      .longest_term = 3 * (max_length + 1),
      .split = [kind, set = std::move(set), max_length](std::string_view text, token_list& out) {
        std::size_t start = 0;
        std::size_t length = 0;
        for (std::size_t offset = 0; offset < text.size();) {
          const std::size_t before = offset;
          const char32_t code_point = next_code_point(text, offset);
          const bool belongs = set.contains(code_point) == (kind == run_of::members);
          length += belongs ? utf16_size(code_point) : 0;
          if (belongs && length < max_length && offset < text.size())
            continue;
          if (length > 0)
            out.add(start, belongs ? offset : before, token_type::word);
          start = offset;
          length = 0;
        }
      }};
}

character_set class_named(std::string_view name) {
  character_set set;
  set.add_class(name);
  return set;
}

}  // namespace

tokenizer keyword_tokenizer() {
  return {.split = [](std::string_view text,
                      token_list& out) { out.add(0, text.size(), token_type::word); },
          .name = "keyword"};
}

tokenizer letter_tokenizer() {
  return run_tokenizer(run_of::members, class_named("letter"), usual_max_length);
}

tokenizer lowercase_tokenizer() {
  tokenizer letters = letter_tokenizer();
  letters.split = [split = std::move(letters.split), lower = lowercase_filter().apply](
                      std::string_view text, token_list& out) {
    split(text, out);
    lower(out);
  };
  return letters;
}

tokenizer make_whitespace_tokenizer(const stage_definition& definition) {
  return run_tokenizer(run_of::others, class_named("whitespace"), definition.max_token_length());
}

tokenizer make_char_group_tokenizer(const stage_definition& definition) {
  character_set separators;
  std::string characters;
  for (const std::string& entry : definition.options.list("tokenize_on_chars")) {
    if (entry.empty())
      throw error{errors::illegal_argument, "[tokenize_on_chars] cannot contain empty characters"};
    if (character_after(entry, 0) == entry.size())
      characters += entry;
    else if (entry.starts_with('\\'))
      characters += unescaped(entry);
    else if (!separators.add_class(entry))
      throw error{errors::illegal_argument, "Invalid escaped char in [{}]", entry};
  }
  separators.add_characters(characters);
  return run_tokenizer(run_of::others, std::move(separators), definition.max_token_length());
}

}  // namespace troupe
