#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "engine/index/format/segment_file.hpp"
#include "engine/index/view.hpp"

namespace troupe {

/// One input of a merge, with the numbers that its documents get.
class merge_input {
public:
  merge_input(const live_segment& source, doc_id first);

  [[nodiscard]] const segment& data() const noexcept { return source_->data(); }

  /// `no_doc` for a deleted document.
  [[nodiscard]] doc_id renumbered(doc_id doc) const noexcept {
    if (deleted_before_.empty())
      return first_ + doc;
    const std::uint64_t word = source_->deleted()->words()[doc / 64];
    if ((word >> doc % 64 & 1) != 0)
      return no_doc;
    return first_ + doc - deleted_before_[doc / 64] -
           static_cast<doc_id>(std::popcount(word & low_bits(doc % 64)));
  }

private:
  const live_segment* source_;
  doc_id first_;
  /// For each 64 documents. Empty if none is deleted.
  std::vector<doc_id> deleted_before_;
};

/// Adds the field `name` to `file`, unless only deleted documents have it. Calls `may_throw` often.
void merge_field(std::string_view name, std::span<const merge_input> inputs, doc_id doc_count,
                 absl::FunctionRef<void()> may_throw, segment_file_writer& file);

}  // namespace troupe
