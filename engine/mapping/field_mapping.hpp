#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "engine/analysis/analyzer.hpp"

namespace troupe {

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

/// One leaf field or multi-field of a mapping. Immutable once its mapping is built.
struct field_mapping {
  /// The full path, such as `user.name.keyword`.
  std::string name;
  field_layout layout;
  /// Null if each value is one term.
  std::shared_ptr<const analyzer> index_analyzer;
  /// The positions left free between two values of an analyzed field.
  std::uint32_t position_gap = 100;
  bm25_parameters similarity;
};

/// A segment holds each root document's id as the only term of this field.
inline constexpr std::string_view id_field = "_id";
/// Columns of numbers that a segment holds for each root document.
inline constexpr std::string_view seq_no_field = "_seq_no";
inline constexpr std::string_view primary_term_field = "_primary_term";
inline constexpr std::string_view version_field = "_version";

}  // namespace troupe
