#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/json.hpp"
#include "engine/fetch/fetch_options.hpp"
#include "engine/phases/sort_request.hpp"

namespace troupe {

struct document_reference;

/// Which hits are wanted, in what order, and what to show of them. Borrows its JSON.
struct hits_request {
  static constexpr std::uint64_t default_total_limit = 10'000;

  /// How many of the best hits decide the page.
  [[nodiscard]] std::uint32_t window() const noexcept { return size == 0 ? 0 : from + size; }

  std::uint32_t from = 0;
  std::uint32_t size = 10;
  /// Empty sorts by descending score.
  std::vector<sort_request> sort{};
  /// An array with a value for each sort key, or null.
  const json_value* search_after = nullptr;
  bool track_scores = false;
  /// The total is exact up to this. Nothing if no total is wanted.
  std::optional<std::uint64_t> total_limit = default_total_limit;
  /// Empty if hits are not collapsed.
  std::string_view collapse_field{};
  fetch_options fetch{};
};

/// Reads the members that a search and its inner hits have in common: `from`, `size`, `sort`,
/// `track_scores`, `version`, `seq_no_primary_term`, `explain`, `_source`, `stored_fields`,
/// `fields`, `docvalue_fields`, `highlight`, `include_named_queries_score` and `script_fields`.
class hits_parser {
public:
  /// Adds to `references`, unless that is null, the documents that the queries of highlights and
  /// sorts look up.
  explicit hits_parser(hits_request& hits,
                       std::vector<document_reference>* references = nullptr) noexcept
      : hits_(hits), references_(references) {}

  /// False if the member is not one of those. Throws a 400.
  bool read(const json_value& member);
  /// Settles what depends on several members. Throws a 400.
  void finish();

private:
  void choose_stored_fields(std::vector<std::string> names);
  void read_fields(const json_value& member);
  void read_highlight(const json_value& member);
  void check(const json_value& clause);

  hits_request& hits_;
  std::vector<document_reference>* references_;
  std::optional<source_filter> source_;
  std::optional<std::vector<std::string>> stored_fields_;
  std::shared_ptr<wanted_fields> fields_;
};

/// One `inner_hits` of a `collapse` or of a `nested` query.
struct inner_hits_request {
  /// Empty if it has none.
  std::string_view name;
  hits_request hits;
};

/// Throws a 400.
[[nodiscard]] inner_hits_request parse_inner_hits(
    const json_value& definition, std::vector<document_reference>* references = nullptr);

// For the members of a search. Each throws Elasticsearch's 400 for a member of the wrong form.
[[noreturn]] void refuse_key(const json_value& member);
const json_value& expect(json_kind kind, const json_value& member);
const json_value& expect_scalar(const json_value& member);
[[nodiscard]] std::uint32_t read_count(const json_value& member);

}  // namespace troupe
