#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "engine/base/message.hpp"
#include "schema/search.capnp.h"

namespace troupe {

class mapping;
struct query;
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

  /// The request's query for one index, narrowed by `alias_filter`, which is JSON or empty. The
  /// result borrows the mapping. Throws a 400.
  [[nodiscard]] query query_for(std::string_view index_name,
                                const std::shared_ptr<const mapping>& fields,
                                std::string_view alias_filter) const;

private:
  struct shared;
  std::shared_ptr<shared> shared_;
};

/// The parts of a `schema::Search`.
struct search_text {
  std::string_view body{};
  std::string_view overrides{};
  std::int64_t now = 0;
  bool total_as_integer = false;
};

/// Throws a 400.
[[nodiscard]] parsed_search parse_search(const search_text& text);

}  // namespace troupe
