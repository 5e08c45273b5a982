#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/index/format/field_reader.hpp"
#include "engine/index/view.hpp"
#include "engine/search/bm25.hpp"
#include "engine/search/statistics.hpp"

namespace troupe {

/// A field in each segment of a view, with the terms that a query has asked for. Each is looked up
/// once, for both its statistics and its postings. Borrows the view, the mapping and the terms.
class field_lookup {
public:
  struct term_entry {
    /// For each segment. Has no documents where the term is absent.
    std::vector<postings_place> lists;
    std::uint64_t doc_frequency = 0;
  };

  field_lookup(const view& documents, const field_mapping& field);

  /// Null where a segment lacks the field.
  [[nodiscard]] const field_reader* reader(std::size_t segment) const noexcept {
    return readers_[segment];
  }
  const term_entry& find(std::string_view term);
  const bm25_field& similarity();

  /// Adds the field's own numbers, and the document frequency of `term`.
  void report(std::string_view term, field_statistics& out);
  void adopt(const field_statistics& global);

private:
  const field_mapping& field_;
  std::vector<const field_reader*> readers_;
  std::uint64_t doc_count_ = 0;
  std::uint64_t token_count_ = 0;
  std::map<std::string_view, term_entry> terms_;
  std::optional<bm25_field> similarity_;
};

class term_lookup {
public:
  explicit term_lookup(const view& documents) noexcept : documents_(documents) {}

  field_lookup& operator[](const field_mapping& field) {
    return fields_.try_emplace(field.name, documents_, field).first->second;
  }

  /// Replaces the statistics of the fields and terms that have been looked up.
  void adopt(const statistics& global);

private:
  const view& documents_;
  std::map<std::string_view, field_lookup> fields_;
};

}  // namespace troupe
