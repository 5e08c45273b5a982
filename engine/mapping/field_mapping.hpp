#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

class analyzer;
class date_format;
class json_document;
struct completion_mapping;
struct field_extras;
struct field_mapping;

/// How a field's values are indexed and compared. Several of the types that mappings name share
/// one.
enum class field_type : std::uint8_t {
  keyword,
  text,
  int8,
  int16,
  int32,
  int64,
  float16,
  float32,
  float64,
  boolean,
  date,
  date_nanos,
  scaled_float,
  uint64,
  ip,
  binary,
  /// Has a column of the keys that `geo_point.hpp` makes.
  geo_point,
  /// Each value is a term that holds two bounds.
  range,
  completion,
  /// No segment holds it: all documents have the mapping's value.
  constant_keyword,
  /// `_id`, whose terms are not scored.
  id,
  /// `_index`, which no segment holds: its value is the index's name.
  index_name,
};

/// The name that mappings use, such as `half_float`.
[[nodiscard]] std::string_view name_of(field_type type) noexcept;

[[nodiscard]] constexpr bool is_integral(field_type type) noexcept {
  return type >= field_type::int8 && type <= field_type::int64;
}

[[nodiscard]] constexpr bool is_real(field_type type) noexcept {
  return type >= field_type::float16 && type <= field_type::float64;
}

[[nodiscard]] constexpr bool is_date(field_type type) noexcept {
  return type == field_type::date || type == field_type::date_nanos;
}

/// Whether the type's values sort as keys (see `number_key.hpp`), or else as terms.
[[nodiscard]] constexpr bool has_keys(field_type type) noexcept {
  return type >= field_type::int8 && type <= field_type::uint64;
}

/// What the postings of a field's terms hold. Each includes those before it.
enum class postings_detail : std::uint8_t { none, documents, frequencies, positions };

/// What a field's column holds for each document: keys that order as the values do (see
/// `number_key.hpp`), or places in the field's term dictionary.
enum class column_kind : std::uint8_t { none, numbers, ordinals };

/// How a segment stores a field. Whatever the layout, it records which documents have a value.
struct field_layout {
  postings_detail postings = postings_detail::none;
  bool norms = false;
  /// `ordinals` needs postings, and a field without an analyzer.
  column_kind column = column_kind::none;
  /// Documents grouped by value, for ranges. Needs a column of numbers.
  bool number_index = false;

  bool operator==(const field_layout&) const = default;
};

struct bm25_parameters {
  float k1 = 1.2F;
  float b = 0.75F;
};

enum class similarity_kind : std::uint8_t { bm25, classic, boolean };

/// How the terms of a field are scored.
struct similarity_options {
  similarity_kind kind = similarity_kind::bm25;
  bm25_parameters bm25{};
  /// Whether tokens stacked on another's position are left out of a field's length.
  bool discount_overlaps = true;
};

/// A hidden field that holds the prefixes of another's terms, at their positions.
struct prefix_index {
  const field_mapping* field = nullptr;
  /// In code points.
  std::uint32_t min_chars = 0;
  std::uint32_t max_chars = 0;
};

/// What the parameter `term_vector` asks for.
struct term_vector_options {
  bool stored = false;
  bool positions = false;
  bool offsets = false;
};

/// One leaf field or multi-field of a mapping. Immutable once its mapping is built.
struct field_mapping {
  /// The full path, such as `user.name.keyword`.
  std::string name;
  field_layout layout;
  /// Null if each value is one term.
  std::shared_ptr<const analyzer> index_analyzer;
  /// The positions left free between two values of an analyzed field.
  std::uint32_t position_gap = 100;
  similarity_options similarity{};

  field_type type = field_type::keyword;
  /// As the mapping spells it, such as `search_as_you_type`.
  std::string type_name{};
  /// The parameters `index`, `doc_values` and `store`.
  bool indexed = true;
  bool doc_values = true;
  bool stored = false;
  bool coerce = true;
  bool ignore_malformed = false;
  /// Whether it is a multi-field, which takes its values from the field that its name extends.
  bool is_multi_field = false;
  /// Whether it only serves another field, so that no pattern of names finds it.
  bool is_hidden = false;
  /// Whether all matches of a term score alike, as in `match_only_text` and `wildcard`.
  bool is_unscored = false;
  /// Whether the mapping asks for offsets, in `index_options` or `term_vector`.
  bool has_offsets = false;
  term_vector_options term_vector{};
  /// What a `scaled_float` is multiplied by to give its key.
  double scaling_factor = 1;
  /// In UTF-16 code units.
  std::uint32_t ignore_above = std::numeric_limits<std::int32_t>::max();
  /// For `match` and `match_phrase`. Null if the text is one term as it stands.
  std::shared_ptr<const analyzer> search_analyzer{};
  std::shared_ptr<const analyzer> phrase_analyzer{};
  /// Rewrites a keyword, or null.
  std::shared_ptr<const analyzer> normalizer{};
  /// Set for dates alone.
  std::shared_ptr<const date_format> format{};
  /// What to index in place of null, if anything.
  std::shared_ptr<const json_document> null_value{};
  /// The innermost `nested` object around the field. Empty if root documents hold it.
  std::string nested_path{};
  std::vector<const field_mapping*> multi_fields{};
  std::vector<std::string> copy_to{};
  /// Set for a key of a `flattened` field, whose `name` is that of a hidden field which all keys
  /// share. Its values are the terms that begin with this, less this. It ends in a zero byte.
  std::string term_prefix{};
  /// From `index_prefixes` or `search_as_you_type`.
  prefix_index prefixes{};
  /// From `index_phrases`: a hidden field whose terms are two neighbouring terms and a space.
  const field_mapping* word_pairs = nullptr;
  /// Set for a `completion` field alone.
  std::shared_ptr<const completion_mapping> completion{};
  /// What only a few types have: see `field_extras.hpp`. Null for the others.
  std::shared_ptr<const field_extras> extras{};
};

/// A segment holds each root document's id as the only term of this field.
inline constexpr std::string_view id_field = "_id";
/// Columns of numbers that a segment holds for each root document.
inline constexpr std::string_view seq_no_field = "_seq_no";
inline constexpr std::string_view primary_term_field = "_primary_term";
inline constexpr std::string_view version_field = "_version";
/// Keywords: a document's routing if it was given one, the path of each nested document, and the
/// fields of which `ignore_above` or `ignore_malformed` dropped a value.
inline constexpr std::string_view routing_field = "_routing";
inline constexpr std::string_view nested_path_field = "_nested_path";
inline constexpr std::string_view ignored_field = "_ignored";
inline constexpr std::string_view index_name_field = "_index";

/// No term is longer.
inline constexpr std::size_t max_term_bytes = 32'766;

}  // namespace troupe
