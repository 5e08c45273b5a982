#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/json.hpp"
#include "engine/index/stored_document.hpp"
#include "engine/index/view.hpp"

namespace troupe {

class mapping;

/// One step from a document to one that is nested in it.
struct nested_step {
  /// The path from the outer one.
  std::string_view field;
  /// How many nested documents at that path precede it there.
  std::uint32_t offset;
};

/// The document that a hit shows. Each part is read at most once, when it is first asked for.
/// Reusing one for many hits saves its allocations. Use from one thread.
class hit_document {
public:
  hit_document() = default;
  hit_document(const hit_document&) = delete;
  hit_document& operator=(const hit_document&) = delete;

  void open_root(view::location where);
  /// `outer`, which holds it, must stay open meanwhile. Borrows `path`.
  void open_nested(hit_document& outer, doc_id doc, std::string_view path, const mapping& fields);

  [[nodiscard]] const segment& in() const noexcept { return *segment_; }
  /// Both are the segment's numbers.
  [[nodiscard]] doc_id doc() const noexcept { return doc_; }
  [[nodiscard]] doc_id root() const noexcept { return root_->doc_; }
  /// Empty for a root document.
  [[nodiscard]] std::string_view path() const noexcept { return path_; }
  /// From the root to it.
  [[nodiscard]] std::span<const nested_step> steps() const noexcept { return steps_; }

  /// What is stored of the root.
  [[nodiscard]] const stored_document& stored();
  /// Its own object in the source. Null if the mapping does not keep that.
  [[nodiscard]] const json_value* source();
  /// Its own fields that are mapped with `store`, as an object of arrays. Null if there are none.
  [[nodiscard]] const json_value* stored_fields();

private:
  void open(const segment& in, doc_id doc, hit_document& root, std::string_view path);
  [[nodiscard]] const json_value* find_nested_source();
  [[nodiscard]] const json_value* all_stored_fields();

  const segment* segment_ = nullptr;
  doc_id doc_ = 0;
  hit_document* root_ = this;
  std::string_view path_;
  std::vector<nested_step> steps_;

  std::optional<stored_document> stored_;
  std::optional<const json_value*> source_;
  std::optional<const json_value*> stored_fields_;
  std::string buffer_;
  json_document parsed_source_;
  json_document parsed_fields_;
};

}  // namespace troupe
