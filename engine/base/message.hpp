#pragma once

#include <capnp/message.h>

#include <cstddef>
#include <cstring>
#include <memory>
#include <string_view>
#include <utility>

#include "engine/base/error.hpp"
#include "schema/common.capnp.h"

namespace troupe {

/// An immutable Cap'n Proto value. Copies share its memory, and any thread may read it.
template <class T>
class message {
public:
  using reader = typename T::Reader;

  message() = default;

  /// `root` must point into memory that `owner` keeps alive.
  message(std::shared_ptr<const void> owner, reader root) : owner_(std::move(owner)), root_(root) {}

  [[nodiscard]] const reader& operator*() const noexcept { return root_; }
  [[nodiscard]] const reader* operator->() const noexcept { return &root_; }
  [[nodiscard]] const std::shared_ptr<const void>& owner() const noexcept { return owner_; }

private:
  std::shared_ptr<const void> owner_;
  reader root_;
};

/// Fills a `message`. Use from one thread.
template <class T>
class message_builder {
public:
  /// A good `expected_bytes` keeps the value in one allocation.
  explicit message_builder(std::size_t expected_bytes = 512)
      : arena_(std::make_shared<capnp::MallocMessageBuilder>(
            static_cast<unsigned>(expected_bytes / sizeof(capnp::word) + 1))),
        root_(arena_->initRoot<T>()) {}

  [[nodiscard]] typename T::Builder& operator*() noexcept { return root_; }
  [[nodiscard]] typename T::Builder* operator->() noexcept { return &root_; }
  [[nodiscard]] capnp::Orphanage orphanage() { return arena_->getOrphanage(); }

  [[nodiscard]] message<T> finish() && { return {std::move(arena_), root_.asReader()}; }

private:
  std::shared_ptr<capnp::MallocMessageBuilder> arena_;
  typename T::Builder root_;
};

[[nodiscard]] inline std::string_view as_view(capnp::Text::Reader text) noexcept {
  return {text.begin(), text.size()};
}

[[nodiscard]] inline std::string_view as_view(capnp::Data::Reader data) noexcept {
  return {data.asChars().begin(), data.size()};
}

/// For `Data` fields, which unlike `Text` need no terminating zero.
[[nodiscard]] inline capnp::Data::Reader as_data(std::string_view bytes) noexcept {
  return kj::arrayPtr(bytes.data(), bytes.size()).asBytes();
}

/// How many bytes a struct or list takes, with all that it points to.
template <class Reader>
[[nodiscard]] std::size_t byte_size(const Reader& value) {
  return value.totalSize().wordCount * sizeof(capnp::word);
}

void write_failure(schema::Failure::Builder out, const error& failure);
[[nodiscard]] error read_failure(schema::Failure::Reader failure);

}  // namespace troupe
