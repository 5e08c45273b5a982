#include "engine/phases/aggregation_memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace troupe {

std::size_t usable_memory() {
  auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"})
    if (std::size_t allowed = 0; std::ifstream{path} >> allowed)
      bytes = std::min(bytes, allowed);
  return bytes;
}

aggregate::memory_pool& aggregation_memory() {
  static aggregate::memory_pool pool{usable_memory() / 5 * 2};
  return pool;
}

}  // namespace troupe
