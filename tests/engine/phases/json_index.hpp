#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/index/view.hpp"
#include "engine/mapping/mapping.hpp"
#include "engine/query/query.hpp"
#include "engine/search/ranking.hpp"
#include "tests/support/fake_disk.hpp"

namespace troupe {

/// JSON documents in up to three segments, one of them merged. A document's id is its place among
/// the sources.
class json_index {
public:
  struct page {
    std::vector<int> ids;
    /// Each hit's `sort`, as JSON.
    std::vector<std::string> values;
    std::uint64_t total = 0;
    std::uint64_t examined = 0;
  };

  /// Deletes the documents that `is_deleted` names.
  json_index(std::string_view properties, const std::vector<std::string>& sources,
             std::string_view index_settings = "{}");

  [[nodiscard]] static bool is_deleted(int id) noexcept { return id % 53 == 52; }

  [[nodiscard]] const view& documents() const noexcept { return documents_; }
  [[nodiscard]] int id_of(doc_id doc) const;
  [[nodiscard]] query parse(std::string_view clause) const;
  [[nodiscard]] page search(std::string_view clause, std::string_view sort, std::uint32_t size,
                            std::string_view after = {}) const;
  /// Why the search is refused, or "accepted".
  [[nodiscard]] std::string refusal_of(std::string_view clause, std::string_view sort) const;

private:
  live_segment build(const std::vector<std::string>& sources, std::size_t first, std::size_t end);

  fake_disk disk_;
  std::shared_ptr<const mapping> fields_;
  view documents_;
};

inline constexpr std::string_view everything = R"({"match_all":{}})";

}  // namespace troupe
