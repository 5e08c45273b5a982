#pragma once

#include <caf/fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/error.hpp"

// A message's content as bytes. CAF's own decoding builds whatever the bytes name, actor handles
// and lists of any claimed length included, so only Troupe's registered types are let through.
namespace troupe {

struct parcel {
  /// The registered name of the content's type. Empty for no content.
  std::string type;
  std::vector<char> bytes;
};

/// Whether `name` is that of a type which Troupe, and not CAF, has registered.
[[nodiscard]] bool is_own_message_type(const caf::actor_system& system, const std::string& name);

/// Throws unless `content` is empty or one value of such a type.
[[nodiscard]] parcel pack(caf::actor_system& system, const caf::type_erased_tuple& content);
/// Throws if the type is not one of those, or the bytes are malformed.
[[nodiscard]] caf::message unpack(caf::actor_system& system, std::string_view type,
                                  std::string_view bytes);

[[nodiscard]] parcel pack_failure(const error& failure);
[[nodiscard]] error unpack_failure(std::string_view bytes);

}  // namespace troupe
