#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace troupe {

class json_value;

/// Keeps the terms of a field that tell most about the document.
struct term_vector_filter {
  static constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

  std::int64_t max_num_terms = 25;
  std::int64_t min_term_freq = 0;
  std::int64_t max_term_freq = unlimited;
  std::int64_t min_doc_freq = 0;
  std::int64_t max_doc_freq = unlimited;
  std::int64_t min_word_length = 0;
  /// Zero is no limit.
  std::int64_t max_word_length = 0;
};

/// What `_termvectors` is to show of a document. Borrows its JSON.
struct term_vector_request {
  /// Reads an array of objects, in which a later option replaces an earlier. Throws a 400.
  explicit term_vector_request(const json_value& layers);

  /// Patterns. Nothing stands for the fields mapped with `term_vector`, or all those of `document`.
  std::optional<std::vector<std::string>> fields;
  /// A document that is not stored, or null.
  const json_value* document = nullptr;
  /// An object of analyzers' names by field, or null.
  const json_value* analyzers = nullptr;
  std::optional<term_vector_filter> filter;
  bool positions = true;
  bool offsets = true;
  bool field_statistics = true;
  bool term_statistics = false;
};

}  // namespace troupe
