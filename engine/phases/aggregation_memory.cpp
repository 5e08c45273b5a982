#include "engine/phases/aggregation_memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "engine/base/error.hpp"
#include "engine/base/units.hpp"

namespace troupe {
namespace {

std::size_t usable_memory() {
  auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"})
    if (std::size_t allowed = 0; std::ifstream{path} >> allowed)
      bytes = std::min(bytes, allowed);
  return bytes;
}

}  // namespace

std::size_t parse_memory(std::string_view text, std::string_view name) {
  if (!text.ends_with('%'))
    return static_cast<std::size_t>(parse_bytes(text, name));
  const double percent = parse_real(text.substr(0, text.size() - 1), name);
  if (percent >= 0 && percent <= 100) {
    static const std::size_t usable = usable_memory();
    return static_cast<std::size_t>(static_cast<double>(usable) * percent / 100);
  }
  throw error{errors::illegal_argument, "percentage should be in [0-100], got [{}] for [{}]", text,
              name};
}

aggregate::memory_pool& aggregation_memory() {
  static aggregate::memory_pool pool{
      parse_memory(default_aggregation_memory, aggregation_memory_setting)};
  return pool;
}

}  // namespace troupe
