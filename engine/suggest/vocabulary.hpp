#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/suggest/suggestions.hpp"

namespace troupe {

class field_reader;

/// A field's terms in all segments of a view, with counts that include deleted documents. Borrows
/// the view. Use from one thread.
class vocabulary {
public:
  /// Empty if `field` is null, or has no words.
  vocabulary(const view& documents, const field_mapping* field);

  [[nodiscard]] bool empty() const noexcept { return readers_.empty(); }
  /// Counts all documents of the view.
  [[nodiscard]] std::uint64_t doc_count() const noexcept { return doc_count_; }
  [[nodiscard]] std::uint64_t token_count() const noexcept { return token_count_; }
  /// How many terms there are. With several segments, Elasticsearch's stand-in: `doc_count`.
  [[nodiscard]] std::uint64_t size() const;

  [[nodiscard]] std::uint64_t doc_frequency(std::string_view term) const;
  /// Remembers its answers.
  [[nodiscard]] std::uint64_t occurrences(std::string_view term);

  /// The best `size` corrections of `word`, best first, with their scores and frequencies.
  [[nodiscard]] std::vector<suggest_option> corrections(std::string_view word,
                                                        const spelling_options& options,
                                                        std::size_t size, pacer& pace) const;

private:
  /// The other terms within `limits` of `word`, in order, each scored by its edits.
  [[nodiscard]] std::vector<suggest_option> neighbours(std::string_view word,
                                                       const edit_limits& limits,
                                                       pacer& pace) const;

  std::vector<const field_reader*> readers_;
  std::uint64_t doc_count_;
  std::uint64_t token_count_ = 0;
  std::map<std::string, std::uint64_t, std::less<>> occurrences_;
};

}  // namespace troupe
