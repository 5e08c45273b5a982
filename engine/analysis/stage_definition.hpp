#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/analysis/word_set.hpp"
#include "engine/base/settings.hpp"

namespace troupe {

class stage_catalog;
struct analyzer_chain;

/// What the factory of a stage or an analyzer is given. Each getter throws a 400 that names its key
/// for a value that is unfit.
struct stage_definition {
  using word_list = std::vector<std::string>;

  /// An integer from `least` to `most`.
  [[nodiscard]] std::size_t count(std::string_view key, std::size_t fallback, std::size_t least = 0,
                                  std::size_t most = 0x7FFF'FFFF) const;
  /// In UTF-16 code units.
  [[nodiscard]] std::size_t max_token_length() const;
  /// A text of exactly one character.
  [[nodiscard]] std::string character(std::string_view key, std::string_view fallback) const;

  /// The list `key`, or the trimmed lines of the file `<key>_path`.
  [[nodiscard]] std::optional<word_list> lines(std::string_view key) const;
  /// The same, without the file's comments and empty lines.
  [[nodiscard]] std::optional<word_list> words(std::string_view key) const;
  /// The same, with a name such as `_french_` standing for that language's stop words.
  [[nodiscard]] std::optional<word_list> named_words(std::string_view key) const;
  /// The option `stopwords`, or else the list of `language`, whose case always counts, as in
  /// Elasticsearch.
  [[nodiscard]] word_set stop_words(std::string_view language, bool ignores_case) const;

  /// Throws if `key`, which would change the tokens but is not implemented, is set.
  void refuse(std::string_view key) const;

  std::string name;
  settings options;
  const stage_catalog& catalog;
  /// The stages before this one. Null if the definition is only being checked.
  const analyzer_chain* before = nullptr;
  /// Whether it is a built-in stage, used by its name alone.
  bool is_built_in = false;
  /// Whether it is a branch of a multiplexer.
  bool is_branch = false;
};

}  // namespace troupe
