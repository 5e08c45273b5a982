#include "actors/cluster/blocks.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/split.hpp"

namespace troupe {
namespace {

constexpr unsigned bit(index_access access) {
  return 1U << static_cast<unsigned>(access);
}

constexpr unsigned any_change =
    bit(index_access::write) | bit(index_access::metadata_write) | bit(index_access::remove);

struct block {
  std::string_view setting;
  unsigned forbids;
  std::uint16_t status;
  std::string_view description;
};

// A block's place here is its bit in a set of blocks.
constexpr std::array<block, 7> all_blocks{{
    {"index.blocks.read_only", any_change, 403, "FORBIDDEN/5/index read-only (api)"},
    {"index.blocks.read", bit(index_access::read), 403, "FORBIDDEN/7/index read (api)"},
    {"index.blocks.write", bit(index_access::write), 403, "FORBIDDEN/8/index write (api)"},
    {"index.blocks.metadata",
     bit(index_access::metadata_read) | bit(index_access::metadata_write) |
         bit(index_access::remove),
     403, "FORBIDDEN/9/index metadata (api)"},
    {"index.blocks.read_only_allow_delete", bit(index_access::write), 429,
     "TOO_MANY_REQUESTS/12/disk usage exceeded flood-stage watermark, index has "
     "read-only-allow-delete block"},
    {"cluster.blocks.read_only", any_change, 403, "FORBIDDEN/6/cluster read-only (api)"},
    {"cluster.blocks.read_only_allow_delete", any_change & ~bit(index_access::remove), 403,
     "FORBIDDEN/13/cluster read-only / allow delete (api)"},
}};

void check(unsigned blocks, index_access access, std::string_view index_name) {
  std::string descriptions;
  std::uint16_t status = 0;
  for (std::size_t i = 0; (blocks >> i) != 0; ++i) {
    const block& each = all_blocks[i];
    if ((blocks >> i & 1U) == 0 || (each.forbids & bit(access)) == 0)
      continue;
    descriptions += fmt::format("{}{}", descriptions.empty() ? "" : ", ", each.description);
    // Clients retry a 429, which is pointless while another block stands.
    status = status == 0 ? each.status : std::min(status, each.status);
  }
  if (status != 0)
    throw error({"cluster_block_exception", status}, "{}blocked by: [{}];",
                index_name.empty() ? "" : fmt::format("index [{}] ", index_name), descriptions);
}

}  // namespace

void check_blocks(const cluster_state& state, index_access access) {
  check(state.globals().blocks, access, {});
}

void check_blocks(const cluster_state& state, const index_state& index, index_access access) {
  check_blocks(state, access);
  check(index.blocks, access, index.name);
}

void write_blocks(json_writer& out, std::uint8_t blocks) {
  constexpr std::array<std::string_view, 4> levels{"read", "write", "metadata_read",
                                                   "metadata_write"};
  out.begin_object();
  for (std::size_t i = 0; i < all_blocks.size(); ++i) {
    if ((blocks >> i & 1U) == 0)
      continue;
    std::string_view description = all_blocks[i].description;
    take_until('/', description);
    out.key(take_until('/', description)).begin_object().key("description").string(description);
    out.key("retryable").boolean(false).key("levels").begin_array();
    for (std::size_t level = 0; level < levels.size(); ++level) {
      if ((all_blocks[i].forbids & bit(static_cast<index_access>(level))) != 0)
        out.string(levels[level]);
    }
    out.end_array().end_object();
  }
  out.end_object();
}

std::uint8_t blocks_set_by(const settings& values) {
  unsigned blocks = 0;
  for (std::size_t i = 0; i < all_blocks.size(); ++i)
    blocks |= values.boolean(all_blocks[i].setting, false) ? 1U << i : 0U;
  return static_cast<std::uint8_t>(blocks);
}

}  // namespace troupe
