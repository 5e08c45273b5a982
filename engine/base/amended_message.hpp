#pragma once

#include <capnp/message.h>

#include <memory>
#include <utility>

#include "engine/base/message.hpp"

namespace troupe {

/// A copy of `original` after `amend(T::Builder)`.
template <class T, class Amend>
[[nodiscard]] message<T> amended(const message<T>& original, Amend amend) {
  auto arena = std::make_shared<capnp::MallocMessageBuilder>();
  arena->setRoot(*original);
  auto root = arena->template getRoot<T>();
  amend(root);
  return {std::move(arena), root.asReader()};
}

}  // namespace troupe
