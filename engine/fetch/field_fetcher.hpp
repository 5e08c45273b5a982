#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "engine/fetch/field_request.hpp"
#include "engine/index/doc_bitset.hpp"

namespace troupe {

class json_writer;
class mapping;
class segment;
struct stored_document;

/// Lists of values by name, such as the `fields` of a hit.
class named_values {
public:
  /// A writer for one more value under `name`. It must be given exactly one, or JSON values with
  /// commas between them.
  [[nodiscard]] json_writer add(std::string_view name);
  /// Moves in the lists of `other`, in place of any of the same names.
  void replace_with(named_values&& other);

  [[nodiscard]] bool empty() const noexcept { return lists_.empty(); }
  [[nodiscard]] bool contains(std::string_view name) const { return lists_.contains(name); }
  /// Writes an object of arrays.
  void write(json_writer& out) const;

private:
  std::map<std::string, std::string, std::less<>> lists_;
};

/// A root document, or a nested one.
struct fetched_document {
  const segment& in;
  doc_id doc;
  /// The root document that it is or that holds it, and what is stored of that one.
  doc_id root;
  const stored_document& stored;
  /// The document's own object in the unfiltered source. May be null unless `needs_source`.
  const json_value* source;
};

/// Answers `fields`, from the source, and `docvalue_fields`, from columns. Borrows the mapping and
/// the index's name. Use from one thread.
class field_fetcher {
public:
  /// For root documents, or those at `nested_path`. Throws a 400 if a field cannot be fetched so.
  field_fetcher(std::span<const field_request> fields,
                std::span<const field_request> docvalue_fields, const mapping& mapped,
                std::string_view index_name, std::string_view nested_path = {});
  field_fetcher(field_fetcher&& other) noexcept;
  ~field_fetcher();

  [[nodiscard]] bool needs_source() const noexcept;

  /// Adds to `fields`: doc values follow any values that are there, and those of the source
  /// replace them. What the mapping did not index goes to `ignored`, for `ignored_field_values`.
  void fetch(const fetched_document& document, named_values& fields, named_values& ignored) const;

private:
  struct parts;
  std::unique_ptr<const parts> parts_;
};

}  // namespace troupe
