#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace troupe {

class json_value;

/// How one field is highlighted. Sizes and offsets count UTF-16 code units.
struct highlight_options {
  /// Matches are found in one way; the `type` decides how fragments are cut around them.
  enum class style : std::uint8_t { unified, plain, fvh };
  enum class boundary : std::uint8_t { chars, word, sentence };

  style type = style::unified;
  std::vector<std::string_view> pre_tags{"<em>"};
  std::vector<std::string_view> post_tags{"</em>"};
  bool escapes_html = false;
  bool orders_by_score = false;
  bool requires_field_match = true;
  bool forces_source = false;

  std::uint32_t fragment_size = 100;
  /// Zero gives each value whole.
  std::uint32_t fragment_count = 5;
  std::uint32_t no_match_size = 0;

  /// Tokens that begin past it are not looked at. -1 stands for the index's limit.
  std::optional<std::int64_t> max_analyzed_offset{};
  /// Under OpenSearch's name for that option, `plain` also drops the text past it.
  bool cuts_text = false;

  /// Nothing is the type's own default.
  std::optional<boundary> boundary_scanner{};
  std::string_view boundary_chars = ".,!? \t\n";
  std::uint32_t boundary_max_scan = 20;
  /// For `plain`: whether a fragment may end within a phrase.
  bool splits_phrases = false;
  /// For `fvh`.
  std::uint32_t fragment_offset = 6;
  std::uint32_t phrase_limit = 256;

  /// To highlight in place of the search's query, or null.
  const json_value* query = nullptr;
  std::vector<std::string_view> matched_fields{};
};

/// The `highlight` of a search. Borrows its JSON.
struct highlight_request {
  static constexpr std::size_t max_fields = 4096;
  /// The most tags, matched fields or bytes of boundary characters that one list may have.
  static constexpr std::size_t max_listed = 256;

  struct field {
    /// A name, in which `*` is a wildcard.
    std::string_view pattern;
    highlight_options options;
  };

  std::vector<field> fields;
  /// Every `highlight_query`. They have not been checked.
  std::vector<const json_value*> queries;
};

/// Throws a 400.
[[nodiscard]] highlight_request parse_highlight(const json_value& section);

}  // namespace troupe
