#include "engine/aggregate/memory.hpp"

#include <algorithm>
#include <cstdint>

#include "engine/aggregate/aggregate.hpp"
#include "engine/base/error.hpp"
#include "engine/base/units.hpp"

namespace troupe::aggregate {

bool memory_pool::try_take(std::size_t bytes) noexcept {
  const std::size_t most = limit();
  std::size_t before = used();
  while (bytes <= most && before <= most - bytes)
    if (used_.compare_exchange_weak(before, before + bytes, std::memory_order_relaxed))
      return true;
  return false;
}

memory_account::~memory_account() {
  pool_.give_back(reserved_);
}

void memory_account::reserve(std::size_t last) {
  // Taking more than is needed keeps the searches off the counter that they share.
  constexpr std::size_t least_step = std::size_t{64} * 1024;
  const std::size_t lacking = used_ - reserved_;
  for (const std::size_t step : {std::max(lacking, least_step), lacking}) {
    if (pool_.try_take(step)) {
      reserved_ += step;
      return;
    }
  }
  used_ -= last;
  const std::size_t wanted = pool_.used() + lacking;
  throw error{errors::circuit_breaking,
              "[request] Data too large, data for [aggregations] would be [{}/{}], which is larger "
              "than the limit of [{}/{}]",
              wanted,
              format_bytes(static_cast<std::int64_t>(wanted)),
              pool_.limit(),
              format_bytes(static_cast<std::int64_t>(pool_.limit()))}
      .with("durability", "TRANSIENT");
}

}  // namespace troupe::aggregate
