#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/query/query_parser.hpp"

namespace troupe {

/// The queries of a search, fitted to one index. It stays where it is made.
struct index_queries {
  std::string index_name;
  /// What the queries borrow.
  std::shared_ptr<const mapping> fields;
  query_context context;
  query wanted;
  std::optional<query> alias_filter;
  std::optional<query> post_filter;
  /// One for each stage of `rescore`.
  std::vector<query> rescore;
  query_extras extras;
};

}  // namespace troupe
