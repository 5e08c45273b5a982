#include "engine/analysis/stage_definition.hpp"

#include <algorithm>

#include "engine/analysis/characters.hpp"
#include "engine/analysis/languages/stop_words.hpp"
#include "engine/analysis/stage_catalog.hpp"
#include "engine/analysis/word_files.hpp"
#include "engine/base/error.hpp"
#include "engine/base/split.hpp"

namespace troupe {
namespace {

std::string path_key(std::string_view key) {
  return fmt::format("{}_path", key);
}

}  // namespace

std::size_t stage_definition::count(std::string_view key, std::size_t fallback, std::size_t least,
                                    std::size_t most) const {
  const std::int64_t value = options.integer(key, static_cast<std::int64_t>(fallback));
  if (value < static_cast<std::int64_t>(least) || value > static_cast<std::int64_t>(most))
    throw error{errors::illegal_argument,
                "[{}] must be from {} to {}, but is [{}]",
                key,
                least,
                most,
                value};
  return static_cast<std::size_t>(value);
}

std::size_t stage_definition::max_token_length() const {
  return count("max_token_length", 255, 1, std::size_t{1} << 20);
}

std::string stage_definition::character(std::string_view key, std::string_view fallback) const {
  const std::string_view text = options.text(key, fallback);
  if (character_after(text, 0) != text.size())
    throw error{errors::illegal_argument, "{} must be a one char value", key};
  return std::string{text};
}

std::optional<stage_definition::word_list> stage_definition::lines(std::string_view key) const {
  if (!options.contains(path_key(key)))
    return options.contains(key) ? std::optional{options.list(key)} : std::nullopt;
  const std::string_view path = options.text(path_key(key));
  const std::string copy = fmt::format("{}{}", word_file_prefix, path);
  if (!catalog.index_settings().contains(copy))
    throw error{errors::illegal_argument, "IOException while reading {}: [{}] has not been read",
                path_key(key), path};
  word_list found;
  for (std::string_view rest = catalog.index_settings().text(copy); !rest.empty();)
    found.emplace_back(trimmed(take_until('\n', rest)));
  return found;
}

std::optional<stage_definition::word_list> stage_definition::words(std::string_view key) const {
  auto found = lines(key);
  if (options.contains(path_key(key)))
    std::erase_if(*found,
                  [](const std::string& line) { return line.empty() || line.starts_with('#'); });
  return found;
}

std::optional<stage_definition::word_list> stage_definition::named_words(
    std::string_view key) const {
  const auto given = options.contains(key) ? std::optional{options.list(key)} : words(key);
  if (!given)
    return std::nullopt;
  word_list resolved;
  std::vector<std::string_view> names;
  for (const std::string_view word : *given) {
    const bool may_be_name = word.size() > 2 && word.starts_with('_') && word.ends_with('_');
    const auto list = may_be_name ? stop_words_of(word.substr(1, word.size() - 2)) : std::nullopt;
    if (!list) {
      resolved.emplace_back(word);
    } else if (std::ranges::find(names, word) == names.end()) {
      names.push_back(word);
      for (std::string& each : split_words(*list))
        resolved.push_back(std::move(each));
    }
  }
  return resolved;
}

word_set stage_definition::stop_words(std::string_view language, bool ignores_case) const {
  const auto given = named_words("stopwords");
  if (given)
    return word_set{*given, ignores_case};
  return word_set{split_words(stop_words_of(language).value_or(""))};
}

void stage_definition::refuse(std::string_view key) const {
  if (options.contains(key))
    throw error{errors::illegal_argument, "the analysis option [{}] of [{}] is not supported", key,
                name};
}

}  // namespace troupe
