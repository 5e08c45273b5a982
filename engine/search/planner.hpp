#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "engine/query/query.hpp"
#include "engine/search/matcher.hpp"
#include "engine/search/term_lookup.hpp"

namespace troupe {

/// Owns the matchers of one search, which point at each other.
class matcher_pool {
public:
  template <class Matcher, class... Arguments>
  Matcher* make(Arguments&&... arguments) {
    auto made = std::make_unique<Matcher>(std::forward<Arguments>(arguments)...);
    Matcher* pointer = made.get();
    matchers_.push_back(std::move(made));
    return pointer;
  }

private:
  std::vector<std::unique_ptr<matcher>> matchers_;
};

/// Chooses how segment `index` of a view answers a rewritten query. Null if nothing can match.
[[nodiscard]] matcher* plan_segment(const query& wanted, const view& documents, std::size_t index,
                                    term_lookup& terms, matcher_pool& pool);

}  // namespace troupe
