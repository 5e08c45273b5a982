// The filters that drop tokens.

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "engine/analysis/filters/filters.hpp"
#include "engine/analysis/token_edits.hpp"
#include "engine/base/error.hpp"
#include "engine/base/utf8.hpp"

namespace troupe {
namespace {

using term_set = absl::flat_hash_set<std::string_view>;

void drop_repeats(token_list& list) {
  term_set seen;
  keep_tokens(list, [&](const token& each) { return seen.insert(list.term(each)).second; });
}

void drop_stacked_repeats(token_list& list) {
  term_set seen;
  // Most positions have one token, which needs no table.
  std::optional<token> first;
  keep_tokens(list, [&](const token& each) {
    if (!first || each.position != first->position) {
      first = each;
      seen.clear();
      return true;
    }
    return list.term(each) != list.term(*first) && seen.insert(list.term(each)).second;
  });
}

/// Java's order of strings, in which U+E000 to U+FFFF come after all other characters.
bool is_before_in_utf16(std::string_view left, std::string_view right) {
  const auto rank = [](char byte) {
    return static_cast<unsigned char>(byte) + (byte == '\xEE' || byte == '\xEF' ? 0x100 : 0);
  };
  return std::ranges::lexicographical_compare(left, right, {}, rank, rank);
}

/// Replaces all tokens by one that joins their distinct terms in order, unless it is too long.
void take_fingerprint(token_list& list, std::string_view separator, std::size_t max_length) {
  drop_repeats(list);
  std::vector<std::string_view> terms;
  std::size_t length = 0;
  for (const token& each : list.tokens)
    length += utf16_size(terms.emplace_back(list.term(each))) + 1;
  list.tokens.clear();
  list.position_count = 0;
  if (!terms.empty() && length - 1 <= max_length) {
    require_room_for_bytes(list, length);
    std::ranges::sort(terms, is_before_in_utf16);
    std::erase(terms, std::string_view{});
    list.bytes = fmt::to_string(fmt::join(terms, separator));
    list.add(0, list.bytes.size(), token_type::fingerprint);
    list.tokens.back().end = static_cast<std::uint32_t>(list.original.size());
  }
  ++list.position_count;  // Lucene leaves a position free after it.
}

}  // namespace

token_filter stop_filter(const word_set& words) {
  return {{}, [words](token_list& list) {
            keep_tokens(list, [&](const token& each) { return !words.contains(list.term(each)); });
          }};
}

token_filter make_stop_filter(const stage_definition& definition) {
  definition.refuse("enable_position_increments");
  const word_set words =
      definition.stop_words("english", definition.options.boolean("ignore_case", false));
  if (definition.options.boolean("remove_trailing", true))
    return stop_filter(words);
  // A stop word that ends the text may be the beginning of a word that is being typed.
  return {{.heeds_keywords = true}, [words](token_list& list) {
            const std::size_t count = list.tokens.size();
            std::size_t seen = 0;
            keep_tokens(list, [&](token& each) {
              ++seen;
              if (!words.contains(list.term(each)))
                return true;
              each.is_keyword = true;
              return seen == count && each.end == list.original.size();
            });
          }};
}

token_filter make_keep_filter(const stage_definition& definition) {
  definition.refuse("enable_position_increments");
  const settings& options = definition.options;
  if (options.contains("keep_words") == options.contains("keep_words_path"))
    throw error{errors::illegal_argument,
                "keep requires either `keep_words` or `keep_words_path` to be configured"};
  const word_set words{*definition.words("keep_words"), options.boolean("keep_words_case", false)};
  return {{}, [words](token_list& list) {
            keep_tokens(list, [&](const token& each) { return words.contains(list.term(each)); });
          }};
}

token_filter make_keep_types_filter(const stage_definition& definition) {
  if (!definition.options.contains("types"))
    throw error{errors::illegal_argument, "keep_types requires `types` to be configured"};
  const std::string mode =
      absl::AsciiStrToLower(std::string{definition.options.text("mode", "include")});
  if (mode != "include" && mode != "exclude")
    throw error{errors::illegal_argument,
                "`keep_types` tokenfilter mode can only be [include] or [exclude] but was [{}].",
                mode};
  return {{},
          [types = word_set{definition.options.list("types")},
           includes = mode == "include"](token_list& list) {
            keep_tokens(list, [&](const token& each) {
              return types.contains(name_of(each.type)) == includes;
            });
          }};
}

token_filter make_length_filter(const stage_definition& definition) {
  definition.refuse("enable_position_increments");
  const std::size_t least = definition.count("min", 0);
  const std::size_t most = definition.count("max", 0x7FFF'FFFF, least);
  return {{}, [least, most](token_list& list) {
            keep_tokens(list, [&](const token& each) {
              const std::size_t length = utf16_size(list.term(each));
              return length >= least && length <= most;
            });
          }};
}

token_filter make_limit_filter(const stage_definition& definition) {
  std::ignore = definition.options.boolean("consume_all_tokens", false);  // It changes no token.
  return {{}, [most = definition.count("max_token_count", 1, 1)](token_list& list) {
            if (list.tokens.size() <= most)
              return;
            list.tokens.resize(most);
            list.position_count = list.tokens.back().position + 1;
          }};
}

token_filter make_unique_filter(const stage_definition& definition) {
  const bool only_stacked = definition.options.boolean("only_on_same_position", false);
  return {{}, only_stacked ? drop_stacked_repeats : drop_repeats};
}

token_filter remove_duplicates_filter() {
  return {{}, drop_stacked_repeats};
}

token_filter make_fingerprint_filter(const stage_definition& definition) {
  return {{.growth = unbounded, .in_synonym_rules = rule_role::refused},
          [separator = definition.character("separator", " "),
           max_length = definition.count("max_output_size", 255)](token_list& list) {
            take_fingerprint(list, separator, max_length);
          }};
}

}  // namespace troupe
