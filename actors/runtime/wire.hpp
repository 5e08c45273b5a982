#pragma once

#include <capnp/any.h>

#include <caf/error.hpp>
#include <caf/fwd.hpp>
#include <string>

#include "actors/runtime/outcome.hpp"
#include "engine/base/message.hpp"

namespace troupe {

/// A `message` as an element of a CAF message: shared within a node, sent in one piece between
/// nodes. A type that only travels within a node needs `CAF_ALLOW_UNSAFE_MESSAGE_TYPE` instead.
template <class T>
using wire = message<T>;

[[nodiscard]] caf::error to_caf_error(const error& failure);
/// Also describes CAF's own failures, such as a timeout or a receiver that has stopped.
[[nodiscard]] error from_caf_error(const caf::error& failure);

namespace errors {
inline constexpr error_kind timeout{"receive_timeout_transport_exception", 500};
/// The receiver stopped, or dropped the request, without answering.
inline constexpr error_kind unanswered{"node_closed_exception", 500};
}  // namespace errors

/// A value's words, as one segment.
[[nodiscard]] std::string flatten_message(capnp::AnyStruct::Reader root);
/// Copies and validates what `flatten_message` gave. Throws if it is malformed.
[[nodiscard]] message<capnp::AnyStruct> unflatten_message(std::string_view bytes);

template <class T>
[[nodiscard]] message<T> message_cast(const message<capnp::AnyStruct>& untyped) {
  capnp::AnyStruct::Reader root = *untyped;
  return {untyped.owner(), root.as<T>()};
}

// What CAF asks of a message element.

caf::error save_wire(caf::serializer& out, capnp::AnyStruct::Reader root);
caf::error load_wire(caf::deserializer& in, message<capnp::AnyStruct>& value);

template <class T>
caf::error inspect(caf::serializer& out, wire<T>& value) {
  return save_wire(out, typename T::Reader{*value});
}

template <class T>
caf::error inspect(caf::deserializer& in, wire<T>& value) {
  message<capnp::AnyStruct> untyped;
  caf::error failure = load_wire(in, untyped);
  value = message_cast<T>(untyped);
  return failure;
}

template <class T>
std::string to_string(const wire<T>& /*value*/) {
  return "wire";
}

template <class Inspector>
typename Inspector::result_type inspect(Inspector& inspector, done& /*value*/) {
  return inspector();
}

}  // namespace troupe
