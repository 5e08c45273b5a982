#include "engine/index/format/term_filter.hpp"

#include <xxhash.h>

namespace troupe {

std::uint64_t term_hash(std::string_view term) noexcept {
  return XXH3_64bits(term.data(), term.size());
}

}  // namespace troupe
