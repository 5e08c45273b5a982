#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/base/json.hpp"
#include "engine/phases/hits_request.hpp"
#include "engine/phases/slice_request.hpp"
#include "engine/search/rescore_request.hpp"

namespace troupe {

struct document_reference;
struct suggest_request;

namespace aggregate {
struct request;
}

/// What a search's URL says that its body cannot.
struct search_mode {
  /// Whether `hits.total` is a bare number, which must be exact.
  bool total_as_integer = false;
  bool typed_keys = false;
  bool is_scroll = false;
};

struct index_boost {
  /// A name, an alias or a pattern.
  std::string_view indices;
  float boost;
};

struct point_in_time_request {
  std::string_view id{};
  /// Zero leaves it as it is.
  std::chrono::nanoseconds keep_alive{};
};

/// The body of a search, checked as far as is possible without a mapping. Borrows its JSON.
struct search_request {
  static constexpr std::size_t max_inner_hits_definitions = 100;

  /// Whether it wants suggestions and no hits.
  [[nodiscard]] bool only_suggests() const noexcept {
    return suggest && query == nullptr && !aggregations;
  }
  /// Whether a collapsed group can have hits on both sides of `search_after`.
  [[nodiscard]] bool pages_through_groups() const noexcept {
    return hits.search_after != nullptr && !hits.collapse_field.empty() &&
           (hits.sort.size() != 1 || hits.sort[0].field != hits.collapse_field);
  }

  search_mode mode{};
  /// Null matches everything.
  const json_value* query = nullptr;
  const json_value* post_filter = nullptr;
  std::optional<float> min_score{};
  /// For each shard. Zero is no limit.
  std::uint32_t terminate_after = 0;
  std::vector<rescore_request> rescore{};
  /// The first that names an index counts.
  std::vector<index_boost> index_boosts{};
  hits_request hits{};
  /// What to find for each collapsed group.
  std::vector<inner_hits_request> inner_hits{};
  std::optional<std::uint32_t> max_concurrent_group_searches{};
  /// `collapse.total_groups`.
  bool counts_groups = false;
  std::shared_ptr<const suggest_request> suggest{};
  std::shared_ptr<const aggregate::request> aggregations{};
  std::optional<point_in_time_request> point_in_time{};
  std::optional<slice_request> slice{};
  std::optional<std::chrono::nanoseconds> timeout{};
  bool is_profiled = false;
};

/// Reads `body` and then `overrides`, which has the same form. Either may be null. Adds to
/// `references` the documents that its queries look up. Throws a 400.
[[nodiscard]] search_request parse_search_request(const json_value* body,
                                                  const json_value* overrides, search_mode mode,
                                                  std::vector<document_reference>& references);

}  // namespace troupe
