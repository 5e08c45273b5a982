// The tokenizers and filters that cut text into overlapping pieces.

#include <absl/strings/ascii.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "engine/analysis/characters.hpp"
#include "engine/analysis/filters/filters.hpp"
#include "engine/analysis/stage_catalog.hpp"
#include "engine/analysis/token_edits.hpp"
#include "engine/analysis/tokenizers/character_set.hpp"
#include "engine/analysis/tokenizers/tokenizers.hpp"
#include "engine/base/error.hpp"
#include "engine/base/utf8.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_gram_size = 65'536;

/// Where in a word its grams lie.
enum class gram_place : std::uint8_t { anywhere, front, back };

/// Cuts the words of one list, and keeps the bytes of their grams within the list's limit.
class gram_cutter {
public:
  gram_cutter(gram_sizes sizes, gram_place place, const token_list& list) noexcept
      : sizes_(sizes), place_(place), list_(list) {}

  /// Calls `use(start, end)` for each gram, by start and then by size. Returns the word's length.
  template <class Use>
  std::size_t cut(std::string_view word, Use use) {
    bounds_.clear();
    for (std::size_t offset = 0; offset < word.size(); offset = character_after(word, offset))
      bounds_.push_back(static_cast<std::uint32_t>(offset));
    const std::size_t length = bounds_.size();
    bounds_.push_back(static_cast<std::uint32_t>(word.size()));
    const std::size_t starts = place_ == gram_place::anywhere ? length : 1;
    for (std::size_t skipped = 0; skipped < starts; ++skipped) {
      for (std::size_t size = sizes_.min; size <= std::min(sizes_.max, length - skipped); ++size) {
        const std::size_t first = place_ == gram_place::back ? length - size : skipped;
        total_size_ += bounds_[first + size] - bounds_[first];
        use(bounds_[first], bounds_[first + size]);
      }
    }
    require_room_for_bytes(list_, total_size_);
    return length;
  }

private:
  gram_sizes sizes_;
  gram_place place_;
  const token_list& list_;
  std::vector<std::uint32_t> bounds_;
  std::size_t total_size_ = 0;
};

stage_traits gram_traits(gram_sizes sizes, gram_place place) noexcept {
  constexpr std::size_t usual_word_length = 5;
  const std::size_t count = sizes.max - sizes.min + 1;
  if (place == gram_place::anywhere)
    return {.growth = count * (sizes.max + 1) + 1,
            .weight = usual_word_length * std::min(count, 4 * usual_word_length),
            .in_synonym_rules = rule_role::refused};
  return {.growth = count + 1,
          .weight = std::clamp<std::size_t>(count, 2, usual_word_length),
          .in_synonym_rules = rule_role::refused};
}

gram_sizes read_sizes(const stage_definition& definition, std::size_t usual_max = 2) {
  const gram_sizes sizes{definition.count("min_gram", 1, 1, max_gram_size),
                         definition.count("max_gram", usual_max, 1, max_gram_size)};
  if (sizes.min > sizes.max)
    throw error{errors::illegal_argument, "minGram must not be greater than maxGram"};
  return sizes;
}

gram_sizes read_close_sizes(const stage_definition& definition) {
  const gram_sizes sizes = read_sizes(definition);
  const std::int64_t allowed =
      definition.catalog.index_settings().integer("index.max_ngram_diff", 1);
  if (static_cast<std::int64_t>(sizes.max - sizes.min) > allowed)
    throw error{errors::illegal_argument,
                "The difference between max_gram and min_gram in NGram Tokenizer must be less "
                "than or equal to: [{}] but was [{}]. This limit can be set by changing the "
                "[index.max_ngram_diff] index level setting.",
                allowed, sizes.max - sizes.min};
  return sizes;
}

/// Nothing if the whole text is one word.
std::optional<character_set> read_word_characters(const settings& options) {
  const std::vector<std::string> names = options.list("token_chars");
  if (names.empty())
    return std::nullopt;
  character_set set;
  for (const std::string& given : names) {
    const std::string name = absl::AsciiStrToLower(std::string{trimmed(given)});
    if (name != "custom" && !set.add_class(name))
      throw error{errors::illegal_argument,
                  "Unknown token type: '{}', must be one of [letter, digit, whitespace, "
                  "punctuation, symbol, custom] or a general category of Unicode",
                  name};
    if (name == "custom" && !options.contains("custom_token_chars"))
      throw error{errors::illegal_argument,
                  "Token type: 'custom' requires setting `custom_token_chars`"};
    if (name == "custom")
      set.add_characters(options.text("custom_token_chars"));
  }
  return set;
}

std::size_t end_of_word(std::string_view text, std::size_t start, const character_set& letters) {
  for (std::size_t next = start;
       next < text.size() && letters.contains(next_code_point(text, next));)
    start = next;
  return start;
}

tokenizer gram_tokenizer(const stage_definition& definition, gram_sizes sizes, gram_place place) {
  stage_traits traits = gram_traits(sizes, place);
  traits.growth *= tokenizer{}.traits.growth;
  return {traits, 4 * sizes.max,
          [sizes, place, letters = read_word_characters(definition.options)](std::string_view text,
                                                                             token_list& out) {
            gram_cutter cutter{sizes, place, out};
            for (std::size_t start = 0; start < text.size();) {
              const std::size_t end = letters ? end_of_word(text, start, *letters) : text.size();
              cutter.cut(text.substr(start, end - start), [&](std::size_t from, std::size_t to) {
                require_room_for_tokens(out, out.tokens.size() + 1);
                out.add(start + from, start + to, token_type::word);
              });
              start = character_after(text, end);
            }
          }};
}

token_filter gram_filter(gram_sizes sizes, gram_place place, bool keeps_original) {
  return {gram_traits(sizes, place), [=](token_list& list) {
            token_writer out{list};
            gram_cutter cutter{sizes, place, list};
            for (const token& whole : out.input()) {
              const std::size_t length =
                  cutter.cut(list.term(whole), [&](std::size_t start, std::size_t end) {
                    narrow_term(out.add(whole), start, end);
                  });
              if (keeps_original && (length < sizes.min || length > sizes.max))
                out.add(whole);
            }
            // As in Lucene, tokens that earlier filters dropped from the end no longer count.
            list.position_count -= out.trailing_positions();
          }};
}

}  // namespace

tokenizer make_ngram_tokenizer(const stage_definition& definition) {
  return gram_tokenizer(definition, read_close_sizes(definition), gram_place::anywhere);
}

tokenizer make_edge_ngram_tokenizer(const stage_definition& definition) {
  return gram_tokenizer(definition, read_sizes(definition), gram_place::front);
}

token_filter make_ngram_filter(const stage_definition& definition) {
  return gram_filter(read_close_sizes(definition), gram_place::anywhere,
                     definition.options.boolean("preserve_original", false));
}

token_filter edge_ngram_filter(gram_sizes sizes, bool keeps_original) {
  return gram_filter(sizes, gram_place::front, keeps_original);
}

token_filter make_edge_ngram_filter(const stage_definition& definition) {
  const std::string_view side = definition.options.text("side", "front");
  if (side != "front" && side != "back")
    throw error{errors::illegal_argument, "invalid side: {}", side};
  // Elasticsearch's own has another default where there is no index.
  const bool is_global =
      definition.is_built_in && definition.catalog.index_settings().entries().empty();
  return gram_filter(read_sizes(definition, is_global ? 1 : 2),
                     side == "front" ? gram_place::front : gram_place::back,
                     definition.options.boolean("preserve_original", false));
}

token_filter make_decompounder_filter(const stage_definition& definition) {
  constexpr std::size_t longest_part = 255;
  const auto listed = definition.words("word_list");
  if (!listed)
    throw error{errors::illegal_argument,
                "word_list must be provided for [{}], either as a path to a file, or directly",
                definition.name};
  const word_set words{*listed, definition.options.boolean("word_list_case", false)};
  const std::size_t min_length = definition.count("min_word_size", 5);
  const gram_sizes sizes{definition.count("min_subword_size", 2, 1),
                         std::min(definition.count("max_subword_size", 15), longest_part)};
  const bool only_longest = definition.options.boolean("only_longest_match", false);
  return {{.growth = unbounded, .weight = 2, .in_synonym_rules = rule_role::skipped},
          [=](token_list& list) {
            token_writer out{list};
            for (const token& whole : out.input()) {
              out.add(whole);
              const std::string_view term = list.term(whole);
              if (utf16_size(term) < min_length)
                continue;
              std::size_t last_start = unbounded;
              gram_cutter{sizes, gram_place::anywhere, list}.cut(
                  term, [&](std::size_t start, std::size_t end) {
                    if (!words.contains(term.substr(start, end - start)))
                      return;
                    if (only_longest && std::exchange(last_start, start) == start)
                      list.tokens.pop_back();
                    narrow_term(out.add(whole), start, end);
                  });
            }
          }};
}

}  // namespace troupe
