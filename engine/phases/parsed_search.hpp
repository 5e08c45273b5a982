#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "engine/base/message.hpp"
#include "schema/search.capnp.h"

namespace troupe {

class mapping;
struct document_reference;
struct index_queries;
struct search_request;

/// A `schema::Search` together with its parse. Copies share both, so a node reads the JSON once and
/// analyzes the query once for each index, however many shards and phases there are. Any thread may
/// call.
class parsed_search {
public:
  parsed_search() = default;
  /// Throws a 400.
  explicit parsed_search(message<schema::Search> source);

  [[nodiscard]] const message<schema::Search>& source() const noexcept;
  [[nodiscard]] const search_request& request() const noexcept;
  /// The documents that the request's queries look up. Some may be listed twice.
  [[nodiscard]] std::span<const document_reference> references() const noexcept;

  /// `alias_filter` is JSON or empty. The result borrows this search. Throws a 400.
  [[nodiscard]] std::shared_ptr<const index_queries> queries_for(
      std::string_view index_name, const std::shared_ptr<const mapping>& fields,
      std::string_view alias_filter) const;

private:
  struct shared;
  std::shared_ptr<shared> shared_;
};

/// The parts of a `schema::Search` that come from the client's request and its node.
struct search_text {
  static constexpr std::int64_t default_max_buckets = 65536;

  std::string_view body{};
  std::string_view overrides{};
  std::int64_t now = 0;
  bool total_as_integer = false;
  bool typed_keys = false;
  bool is_scroll = false;
  bool allows_expensive = true;
  std::uint64_t max_buckets = default_max_buckets;
  std::uint64_t random_seed = 0;
  std::string_view explained_id{};
};

/// Throws a 400.
[[nodiscard]] parsed_search parse_search(const search_text& text);

/// `search` with the documents that it refers to: for each reference its source, or nothing if
/// there is no such document.
[[nodiscard]] parsed_search with_documents(const parsed_search& search,
                                           std::span<const document_reference> references,
                                           std::span<const std::string_view> sources);

}  // namespace troupe
