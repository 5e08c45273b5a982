#pragma once

#include <cstdint>
#include <memory>

#include "actors/protocol/reader.hpp"

namespace troupe {

/// Owns a reader's context. Dropping the last copy releases it, so however a search ends, its work
/// stops and its views are unpinned.
class view_pin {
public:
  /// Owns nothing.
  view_pin() = default;
  view_pin(reader_actor reader, std::uint64_t owner, std::uint32_t slot);

  explicit operator bool() const noexcept { return context_ != nullptr; }
  [[nodiscard]] const reader_actor& reader() const noexcept;
  void write_id(schema::ContextId::Builder out) const;

  void release() noexcept { context_.reset(); }
  /// For a context that the reader has already closed.
  void forget() noexcept;

private:
  struct context;
  std::shared_ptr<context> context_;
};

}  // namespace troupe
