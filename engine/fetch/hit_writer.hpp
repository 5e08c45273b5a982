#pragma once

#include <string>
#include <string_view>

#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/fetch/fetch_options.hpp"
#include "engine/index/view.hpp"
#include "engine/mapping/mapping.hpp"

namespace troupe {

/// A value of a hit that its caller already holds, to be shown under `fields`.
struct known_field {
  std::string_view name;
  /// One JSON value, or nothing.
  std::string_view json;
};

/// Loads documents and writes them as hits. Borrows all that it is given. Use from one thread.
class hit_writer {
public:
  /// Throws a 400 if the options ask for what the mapping does not keep.
  hit_writer(const fetch_options& options, std::string_view index_name, const mapping& fields,
             const view& documents);

  /// Starts the memory reads for a document, so that those of a page of hits overlap.
  void prefetch(doc_id doc) const;

  /// Writes the members from `_index` to `fields` into the object that `out` has open. A score of
  /// NaN is null.
  void write(json_writer& out, doc_id doc, float score, known_field known = {});

private:
  [[nodiscard]] bool loads_documents() const noexcept;
  void write_stamp_of(json_writer& out, view::location where) const;
  void write_fields(json_writer& out, std::string_view stored, known_field known);

  const fetch_options& options_;
  std::string_view index_name_;
  const view& documents_;
  std::string buffer_;
  json_document stored_fields_;
};

/// Writes an `_ignored` member if a document's stored fields say that some value was not indexed.
void write_ignored(json_writer& out, std::string_view stored_fields);

/// Writes a `_source` member, unless the filter or the mapping has left none.
void write_filtered_source(json_writer& out, const source_filter& filter, std::string_view source);

/// Writes a score, or null for NaN.
void write_score(json_writer& out, float score);

}  // namespace troupe
