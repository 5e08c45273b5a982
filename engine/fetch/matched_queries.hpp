#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/search/searcher.hpp"

namespace troupe {

class json_writer;
struct named_query;

/// Says which named queries match each hit. Borrows all that it is given. Use from one thread.
class matched_queries {
public:
  /// For each query, the score of each hit that it matches.
  using outcome = std::vector<std::vector<std::optional<float>>>;

  /// Of several with one name the last counts. They are scored by the statistics of `main`.
  matched_queries(std::span<const named_query> named, const searcher& main, bool with_scores);

  /// Runs the queries on some hits, known by the view's numbers.
  [[nodiscard]] outcome run_on(std::span<const doc_id> docs) const;
  /// Writes `matched_queries`, ordered by name, for the hit at `place` among those, if it has any.
  void write(json_writer& out, const outcome& found, std::size_t place) const;

private:
  struct entry {
    std::string_view name;
    searcher wanted;
  };

  std::vector<entry> entries_;
  bool with_scores_;
};

}  // namespace troupe
