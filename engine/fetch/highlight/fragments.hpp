#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/fetch/highlight/field_text.hpp"
#include "engine/fetch/highlight/request.hpp"

// The three ways to cut a text into fragments around the same matches.
namespace troupe::highlighting {

class match_finder;
class work_limit;

/// Text to put between tags.
struct mark {
  text_span span;
  /// Picks the tags, going round their list.
  std::uint32_t tag = 0;
};

struct fragment {
  text_span span;
  /// In order. They may overlap each other and the fragment's end.
  std::vector<mark> marks{};
  float score = 0;
};

/// One field of one hit.
struct fragment_source {
  const field_text& text;
  /// One for each field whose matches count.
  std::span<match_finder> finders;
  const highlight_options& options;
  work_limit& limit;
  /// Tokens that begin past this offset do not count.
  std::uint64_t last_start;
  /// False if each value is one term.
  bool is_analyzed;
};

// Each returns the fragments to show, in their order.

/// `unified`: whole sentences, or parts of long ones, scored as small documents by BM25.
[[nodiscard]] std::vector<fragment> passages_of(const fragment_source& source);
/// `plain`: stretches of about one size, scored by the terms that they hold.
[[nodiscard]] std::vector<fragment> stretches_of(const fragment_source& source);
/// `fvh`: windows centred on matches, scored by how many they hold.
[[nodiscard]] std::vector<fragment> windows_of(const fragment_source& source);

/// Best first. Equal ones keep their order.
void sort_by_score(std::vector<fragment>& fragments);

}  // namespace troupe::highlighting
