#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/index/format/field_reader.hpp"
#include "engine/index/view.hpp"
#include "engine/search/similarity.hpp"
#include "engine/search/statistics.hpp"

namespace troupe {

struct term_query;

class pacer;

/// A field in each segment of a view, with the terms that a query has asked for. Each is looked up
/// once, for both its statistics and its postings. Borrows the view and the mapping.
class field_lookup {
public:
  struct term_entry {
    /// What scoring takes for the document frequency.
    [[nodiscard]] std::uint64_t scored_frequency() const noexcept {
      return global_frequency != 0 ? global_frequency : doc_frequency;
    }

    /// For each segment. Has no documents where the term is absent.
    std::vector<postings_place> lists;
    /// In the view.
    std::uint64_t doc_frequency = 0;
    /// Zero if it is not known.
    std::uint64_t global_frequency = 0;
  };

  struct totals {
    std::uint64_t doc_count = 0;
    std::uint64_t token_count = 0;
  };

  field_lookup(const view& documents, const field_mapping& field);

  /// Null where a segment lacks the field.
  [[nodiscard]] const field_reader* reader(std::size_t segment) const noexcept {
    return readers_[segment];
  }
  const term_entry& find(std::string_view term);
  /// Nothing if the segment lacks the term.
  [[nodiscard]] std::optional<postings> list(std::string_view term, std::size_t segment);

  [[nodiscard]] totals local_totals() const noexcept { return local_; }
  /// The global ones, if there are any.
  [[nodiscard]] totals scored_totals() const noexcept;
  const similarity& model();

  /// That of `entry`, unless `node` has borrowed another in a blend.
  [[nodiscard]] std::uint64_t scored_frequency(const term_entry& entry,
                                               const term_query& node) const;

  /// Sets the field's own numbers, and the document frequency of `term` or else `borrowed`.
  void report(std::string_view term, std::uint64_t borrowed, field_statistics& out);
  /// Borrows `global`, which may be null.
  void adopt(const field_statistics* global);

private:
  [[nodiscard]] std::uint64_t global_frequency(std::string_view term) const;

  const field_mapping& field_;
  std::vector<const field_reader*> readers_;
  totals local_;
  const field_statistics* global_ = nullptr;
  std::map<std::string, term_entry, std::less<>> terms_;
  std::optional<similarity> model_;
};

class term_lookup {
public:
  explicit term_lookup(const view& documents) noexcept : documents_(documents) {}

  field_lookup& operator[](const field_mapping& field);
  /// Counts nested and deleted documents too.
  [[nodiscard]] doc_id doc_count() const noexcept { return documents_.doc_count(); }

  /// Scores by `global`, which it borrows, wherever that has the field and the term.
  void adopt(const statistics& global);

  /// For long walks through dictionaries. Null while nobody could stop them.
  [[nodiscard]] pacer* pace() const noexcept { return pace_; }
  void set_pace(pacer* pace) noexcept { pace_ = pace; }

private:
  [[nodiscard]] const field_statistics* global_of(std::string_view field) const;

  const view& documents_;
  const statistics* global_ = nullptr;
  pacer* pace_ = nullptr;
  std::map<std::string_view, field_lookup> fields_;
};

}  // namespace troupe
