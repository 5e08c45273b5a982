#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "engine/phases/hits_request.hpp"
#include "engine/phases/sort_column.hpp"
#include "engine/search/searcher.hpp"

namespace troupe {

struct nested_inner_hits;
struct page_source;

/// Reads the `inner_hits` of a `nested` query. Throws a 400 if they do not fit the index.
[[nodiscard]] inner_hits_request parse_nested_hits(const nested_inner_hits& asked,
                                                   const mapping& fields);

/// Finds and orders the inner hits of a `nested` query, for one outer hit at a time. Borrows all
/// that it is given. Use from one thread.
class inner_ranker {
public:
  /// The outer hits are at `parent_path`.
  inner_ranker(const nested_inner_hits& asked, std::string_view parent_path,
               const page_source& source);
  inner_ranker(const inner_ranker&) = delete;
  inner_ranker& operator=(const inner_ranker&) = delete;

  [[nodiscard]] std::string_view name() const noexcept {
    return request_.name.empty() ? path_ : request_.name;
  }
  [[nodiscard]] const hits_request& wanted() const noexcept { return request_.hits; }
  [[nodiscard]] std::span<const sort_column> columns() const noexcept { return columns_; }
  [[nodiscard]] const searcher& ranked_by() const noexcept { return searcher_; }

  /// The best `from + size` in the outer hit `parent`. All numbers are the view's.
  [[nodiscard]] ranked_hits rank(doc_id parent) const;

private:
  void sort_by_keys(ranked_hits& ranked, std::size_t segment, std::size_t kept) const;

  const view& documents_;
  std::string_view parent_path_;
  std::string_view path_;
  inner_hits_request request_;
  std::vector<sort_column> columns_;
  searcher searcher_;
};

}  // namespace troupe
