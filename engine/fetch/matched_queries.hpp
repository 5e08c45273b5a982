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
  /// Of several with one name the last counts. They are scored by the statistics of `main`.
  matched_queries(std::span<const named_query> named, const searcher& main, bool with_scores);

  /// Runs the queries on some hits, known by the view's numbers.
  void prepare(std::span<const doc_id> docs);
  /// Writes `matched_queries`, ordered by name, for the hit at `place` among those, if it has any.
  void write(json_writer& out, std::size_t place) const;

private:
  struct entry {
    std::string_view name;
    searcher wanted;
    std::vector<std::optional<float>> scores{};
  };

  std::vector<entry> entries_;
  bool with_scores_;
};

}  // namespace troupe
