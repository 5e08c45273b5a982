#pragma once

#include <memory>
#include <string_view>

namespace troupe {

class hit_document;
class json_writer;
class mapping;
class view;
struct highlight_request;
struct query;
struct query_context;

/// The hits that are to be highlighted.
struct highlight_scope {
  const mapping& fields;
  const view& documents;
  const query_context& context;
  /// What they were found by. Null has nothing to highlight.
  const query* wanted;
  /// Empty for root documents.
  std::string_view nested_path;
};

/// Shows where a query matches hits. It analyzes their text again, so it needs no offsets in the
/// index. Borrows all that it is given. Use from one thread.
class highlighter {
public:
  /// Throws a 400 if a field cannot be highlighted as is asked.
  highlighter(const highlight_request& request, const highlight_scope& scope);
  ~highlighter();

  /// Writes a `highlight` member unless there is nothing to show. Throws a 400 past a limit.
  void write(json_writer& out, hit_document& document);

private:
  class parts;

  std::unique_ptr<parts> parts_;
};

}  // namespace troupe
