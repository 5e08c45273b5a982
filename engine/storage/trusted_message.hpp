#pragma once

#include <capnp/message.h>

#include <limits>
#include <memory>
#include <string_view>
#include <utility>

#include "engine/base/message.hpp"

namespace troupe {

/// Reads, in place and without a limit on its size, a Cap'n Proto value of one segment whose
/// checksum has been verified. `owner` keeps `bytes` alive, which begin at a multiple of 8.
template <class T>
[[nodiscard]] message<T> read_trusted(std::shared_ptr<const void> owner, std::string_view bytes) {
  struct holder {
    holder(std::shared_ptr<const void> owner, std::string_view bytes)
        : owner(std::move(owner)),
          segment(reinterpret_cast<const capnp::word*>(bytes.data()),
                  bytes.size() / sizeof(capnp::word)),
          reader({&segment, 1}, {std::numeric_limits<std::uint64_t>::max()}) {}

    std::shared_ptr<const void> owner;
    kj::ArrayPtr<const capnp::word> segment;
    capnp::SegmentArrayMessageReader reader;
  };
  const auto held = std::make_shared<holder>(std::move(owner), bytes);
  return {held, held->reader.template getRoot<T>()};
}

}  // namespace troupe
