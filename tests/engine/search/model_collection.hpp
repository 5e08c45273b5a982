#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "engine/index/view.hpp"
#include "engine/mapping/field_mapping.hpp"
#include "tests/support/fake_disk.hpp"

namespace troupe {

/// Seeded draws.
class dice {
public:
  explicit dice(std::uint64_t seed) : engine_(seed) {}

  std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(engine_() % limit); }
  bool one_in(std::size_t odds) { return below(odds) == 0; }
  /// Under `limit`, with low numbers far likelier, as common words are.
  std::uint32_t skewed(std::uint32_t limit);

  template <class T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

private:
  std::mt19937_64 engine_;
};

/// The fields of every model collection, one for each way in which a segment can store a field.
struct model_fields {
  model_fields();

  field_mapping body;
  /// Text that few documents have, under other BM25 parameters.
  field_mapping note;
  /// Text without frequencies.
  field_mapping label;
  /// A keyword that a document has any number of.
  field_mapping tag;
  /// A keyword that a document has one of, or none.
  field_mapping host;
  /// A keyword without a column.
  field_mapping code;
  /// A number that every root document has, and that grows with the documents.
  field_mapping time;
  /// Any number of values of any size.
  field_mapping price;
  /// A small number without an index.
  field_mapping level;
};

/// One document as plain data.
struct model_document {
  struct field {
    /// The positions of each term.
    std::map<std::string, std::vector<std::uint32_t>> terms;
    std::uint32_t token_count = 0;
    std::vector<std::int64_t> numbers;
  };

  std::map<const field_mapping*, field> fields;
  bool nested = false;
  bool deleted = false;
};

/// Random documents, both as plain data and as a view of built, merged and partly deleted segments.
/// The seed also chooses the similarities of some fields.
class model_collection {
public:
  model_collection(std::uint64_t seed, std::size_t root_count);

  [[nodiscard]] const model_fields& fields() const noexcept { return fields_; }
  /// In the view's order.
  [[nodiscard]] const std::vector<model_document>& documents() const noexcept { return documents_; }
  [[nodiscard]] const view& segments() const noexcept { return view_; }

  std::string draw_term(const field_mapping& field, dice& random) const;
  std::int64_t draw_number(const field_mapping& field, dice& random) const;

private:
  struct draft;

  void add_part(draft& document, bool nested, dice& random);
  void add_text(draft& document, const field_mapping& field, std::uint32_t words, dice& random);
  live_segment add_segment(std::size_t root_count, dice& random);
  live_segment merge(const std::vector<live_segment>& last);

  model_fields fields_;
  std::size_t root_count_;
  bool has_nested_;
  bool has_deleted_;
  std::size_t files_ = 0;
  std::size_t roots_ = 0;
  fake_disk disk_;
  std::vector<model_document> documents_;
  view view_;
};

}  // namespace troupe
