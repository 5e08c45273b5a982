#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "engine/analysis/stages.hpp"
#include "engine/base/settings.hpp"

namespace troupe {

/// Makes stages: those that an index defines, then the built-in. `Stage` is `char_filter`,
/// `tokenizer` or `token_filter`. A stage may depend on those `before` it, so each use makes one
/// anew. A definition that is invalid throws a 400.
class stage_catalog {
public:
  /// They have full keys, and are empty if there is no index.
  explicit stage_catalog(settings index_settings = {})
      : index_settings_(std::move(index_settings)) {}

  [[nodiscard]] const settings& index_settings() const noexcept { return index_settings_; }
  /// Checks every stage that the index defines, whether or not an analyzer uses it.
  void check_definitions() const;

  /// Nothing if there is none of that name.
  template <class Stage>
  [[nodiscard]] std::optional<Stage> find(std::string_view name, const analyzer_chain& before,
                                          bool is_branch = false) const;
  /// From its `type` and options.
  template <class Stage>
  [[nodiscard]] Stage make(std::string name, settings options, const analyzer_chain& before) const;

private:
  settings index_settings_;
};

/// What settings and requests call a kind of stage.
template <class Stage>
inline constexpr std::string_view stage_kind = "filter";
template <>
inline constexpr std::string_view stage_kind<char_filter> = "char_filter";
template <>
inline constexpr std::string_view stage_kind<tokenizer> = "tokenizer";

/// Adds a stage to the end of its part of `chain`. Throws a 400 if that is too long.
void append_stage(analyzer_chain& chain, char_filter stage);
void append_stage(analyzer_chain& chain, token_filter stage);
/// Makes `chain`, whose tokenizer is `keyword`, a normalizer. Throws a 400 that begins with `owner`
/// for a stage that would split, drop or stem a term.
void restrict_to_normalizer(analyzer_chain& chain, std::string_view owner);

/// Whether `name` is that of a plugin's analyzer or tokenizer, for which `chinese_words` stands in.
[[nodiscard]] bool is_chinese_plugin(std::string_view name) noexcept;

}  // namespace troupe
