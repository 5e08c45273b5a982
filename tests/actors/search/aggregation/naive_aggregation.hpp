#pragma once

#include <vector>

#include <boost/json/object.hpp>

namespace troupe {

/// Documents whose members are all arrays, of integers or of strings.
using naive_documents = std::vector<const boost::json::object*>;

/// What `aggregations` come to, found by listing each bucket's documents. It gives only the members
/// that matter. A sketch's number is `{"between":[least, most]}`.
[[nodiscard]] boost::json::object aggregate_naively(const boost::json::object& aggregations,
                                                    const naive_documents& documents);

}  // namespace troupe
