#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace troupe {

struct field_mapping;

/// What a `more_like_this` query has found in its examples, before the index has had a say.
struct likeness {
  struct word {
    std::string term;
    /// How often the examples have it.
    std::uint32_t frequency;
  };

  /// Words that compete for `max_terms` places. Each is searched in the field where it is
  /// commonest.
  struct contest {
    std::vector<const field_mapping*> fields;
    /// Ordered by term.
    std::vector<word> words;
  };

  /// One for each field of the documents.
  std::vector<contest> of_documents;
  /// One for all texts, if there are any.
  std::vector<contest> of_texts;
  /// For descriptions.
  std::vector<std::string> texts;

  std::uint32_t max_terms = 25;
  std::uint32_t min_doc_frequency = 5;
  std::uint32_t max_doc_frequency = std::numeric_limits<std::int32_t>::max();
  /// The boost of the least telling term of a contest; the others' are in proportion. 0 for none.
  float term_boost = 0;
  /// A `minimum_should_match` rule, for the documents' terms and the texts' apart.
  std::string minimum = "30%";
};

}  // namespace troupe
