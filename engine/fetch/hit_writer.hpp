#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/fetch/fetch_options.hpp"
#include "engine/fetch/field_fetcher.hpp"
#include "engine/index/view.hpp"
#include "engine/mapping/mapping.hpp"

namespace troupe {

class hit_document;

/// A value of a hit that its caller already holds, to be shown under `fields`.
struct known_field {
  std::string_view name;
  /// One JSON value, or nothing.
  std::string_view json;
};

/// Writes what hits show of their own documents. Borrows all that it is given. Use from one thread.
class hit_writer {
public:
  /// For root documents, or those at `nested_path`. Throws a 400 if the options ask for what the
  /// mapping does not keep.
  hit_writer(const fetch_options& options, std::string_view index_name, const mapping& fields,
             std::string_view nested_path = {});

  /// Writes the members from `_index` to `fields` into the object that `out` has open. A score of
  /// NaN is null.
  void write(json_writer& out, hit_document& document, float score, known_field known = {}) const;

private:
  void find_stored_names(const mapping& fields);
  void write_stamp(json_writer& out, const hit_document& document) const;
  void write_nested_source(json_writer& out, hit_document& document) const;
  void write_fields(json_writer& out, hit_document& document, known_field known) const;

  const fetch_options& options_;
  std::string_view index_name_;
  /// For each stored field to show, the name under which it is kept. The two differ for an alias.
  std::map<std::string_view, std::string_view> stored_names_;
  std::optional<field_fetcher> fetcher_;
};

/// Writes an `_ignored` member if a document's stored fields say that some value was not indexed.
void write_ignored(json_writer& out, std::string_view stored_fields);

/// Writes a `_source` member, unless the filter or the mapping has left none.
void write_filtered_source(json_writer& out, const source_filter& filter, std::string_view source);

/// Writes a score, or null for NaN.
void write_score(json_writer& out, float score);

}  // namespace troupe
