#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "engine/base/json.hpp"
#include "engine/mapping/mapping.hpp"
#include "engine/mapping/parsed_document.hpp"

namespace troupe {

/// The fields that a document would add. Parse it again with `mapping::merge(json)`: it may yet be
/// refused, so commit the update only after that.
struct mapping_update {
  std::string json;
};

struct source_document {
  /// Only named in errors.
  std::string_view id;
  /// Empty if none was given.
  std::string_view routing;
  std::string_view source;
};

/// Fits documents to mappings. Keep one for a batch, to reuse its buffers. Use from one thread.
class document_parser {
public:
  /// The result borrows `fields`, but nothing of `document` or of this parser. Throws a 400 that
  /// names the cause if the source is malformed or does not fit.
  [[nodiscard]] std::variant<parsed_document, mapping_update> parse(
      const mapping& fields, const source_document& document);

private:
  json_document json_;
  parsed_document scratch_;
};

}  // namespace troupe
